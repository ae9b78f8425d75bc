"""Python's values as an experiment file writes them."""

from __future__ import annotations

import ast
import datetime
import os
from collections.abc import Mapping
from typing import Any

from .errors import InputError

ARGUMENT_PREFIX = "arg."


def is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return False
    return True


def write_argument(key: str, value: object) -> str:
    """Writes it so that the worker reads back the same Python literal, or else the same text."""
    if isinstance(value, str) and value.isidentifier() and not is_literal(value):
        return value
    text = repr(tuple(value) if isinstance(value, tuple) else value)
    if not is_literal(text):
        raise InputError(
            f"{key} cannot be {text}, which is no Python literal",
            hint="pass a name, and let the case look the object up by it",
        )
    # Parentheses keep quotes, brackets and commas from being read as the file's own.
    return text if isinstance(value, (int, float, tuple, type(None))) else f"({text})"


def as_plain(value: Any) -> object:
    """NumPy's and PyTorch's numbers and arrays as Python's own."""
    if isinstance(value, tuple):
        return tuple(map(as_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def write_value(key: str, value: object) -> str:
    if key.startswith(ARGUMENT_PREFIX):
        return write_argument(key, value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        if not all(isinstance(size, int) for size in value):
            raise InputError(
                f"{key} cannot be {value}, since a tuple is one shape",
                hint=f"a list makes an axis: {key}={list(value)}",
            )
        return "x".join(str(size) for size in value)
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds()}s"
    # This also serves for torch.float16, torch.channels_last and a torch.device.
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def as_options(keys: Mapping[str, object]) -> list[str]:
    """A list or a range makes an axis, a tuple is one size for each dimension, and None is left out."""
    options = []
    for key, given in keys.items():
        if given is None and not key.startswith(ARGUMENT_PREFIX):
            continue
        plain = as_plain(given)
        values = map(as_plain, plain) if isinstance(plain, (list, range)) else [plain]
        options.append(f"--set={key}={', '.join(write_value(key, value) for value in values)}")
    return options
