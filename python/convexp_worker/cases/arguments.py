"""Turns the text of each key arg.NAME into an argument for a case."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from typing import Any

import torch

from ..errors import Unsupported

SWITCH_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


def read_argument(text: str, default: Any) -> Any:
    """The default's type decides whether `no` means False, and whether `8` stays a string."""
    if isinstance(default, bool) and text.lower() in SWITCH_WORDS:
        return SWITCH_WORDS[text.lower()]
    if text.startswith("torch.") or isinstance(default, (torch.dtype, torch.memory_format)):
        named = getattr(torch, text.rpartition(".")[2], None)
        if isinstance(named, (torch.dtype, torch.memory_format)):
            return named
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
    return text if isinstance(default, str) and isinstance(value, (int, float)) else value


def read_arguments(name: str, function: Callable[..., Any], lines: str) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    arguments = {}
    for key, _, text in (line.partition("=") for line in lines.splitlines()):
        if key not in parameters and not takes_any:
            known = f"; it takes {', '.join(parameters)}" if parameters else ""
            raise Unsupported(f"case_{name} has no argument {key}{known}")
        arguments[key] = read_argument(text, getattr(parameters.get(key), "default", None))
    for key, parameter in parameters.items():
        is_named = parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if is_named and parameter.default is parameter.empty and key not in arguments:
            raise Unsupported(f"case_{name} needs its argument {key}: add --set arg.{key}=VALUE")
    return arguments
