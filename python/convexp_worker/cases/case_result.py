"""What a function case_NAME returns: a callable, perhaps with arguments."""

from __future__ import annotations

import contextlib
import inspect
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import torch

from ..pytorch.tensors import find_all, leaves

# The search for a callable's tensors does not look inside these. An optimiser and a data set hold
# tensors too, but the call does not compute with those.
ENDS_OF_THE_SEARCH = (
    *(torch.Tensor, torch.nn.Module, torch.optim.Optimizer, torch.utils.data.Dataset),
    *(types.ModuleType, type, str, int, float, type(None)),
)
MOST_STEPS = 6


def held_by(holder: Any) -> list[Any]:
    """What a function wraps, is bound to or names as a variable; or an object's attributes."""
    found = [getattr(holder, name, None) for name in ("__self__", "__func__", "__wrapped__")]
    if isinstance(holder, partial):
        return [holder.func, holder.args, holder.keywords]
    if not inspect.isfunction(holder):
        return [*found, getattr(holder, "__dict__", None)]
    if (holder.__module__ or "").partition(".")[0] == "torch":
        return found
    # A variable of an enclosing function may not have been given a value yet.
    with contextlib.suppress(ValueError):
        variables = inspect.getclosurevars(holder)
        found += [variables.nonlocals, variables.globals]
    return found


def reachable(value: Any) -> list[Any]:
    """The modules and tensors that it can reach, through helper functions and objects of its own."""
    seen: dict[int, Any] = {}
    level = list(leaves(value))
    for _ in range(MOST_STEPS):
        new = {id(each): each for each in level if id(each) not in seen}
        seen.update(new)
        holders = [each for each in new.values() if not isinstance(each, ENDS_OF_THE_SEARCH)]
        level = list(leaves([held_by(each) for each in holders]))
    return find_all((torch.Tensor, torch.nn.Module), list(seen.values()))


@dataclass
class CaseResult:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    # Only if they are returned can convexp tell the data from whatever else the callable holds.
    has_arguments: bool

    @staticmethod
    def of(value: Any) -> CaseResult | None:
        if callable(value):
            return CaseResult(value, (), {}, isinstance(value, torch.nn.Module))
        if not isinstance(value, (tuple, list)) or not value or not callable(value[0]):
            return None
        function, *rest = value
        kwargs = dict(rest.pop()) if rest and isinstance(rest[-1], Mapping) else {}
        is_packed = len(rest) == 1 and isinstance(rest[0], (tuple, list))
        args = tuple(rest[0] if is_packed else rest)
        return CaseResult(function, args, kwargs, bool(args or kwargs))

    def inputs(self) -> list[torch.Tensor]:
        return find_all(torch.Tensor, (self.args, self.kwargs))

    @cached_property
    def reached(self) -> list[Any]:
        return reachable((self.function, self.args, self.kwargs))

    def modules(self) -> list[torch.nn.Module]:
        return find_all(torch.nn.Module, self.reached)

    def weights(self) -> list[torch.Tensor]:
        """The modules' parameters, and tensors that the callable holds itself."""
        held = (self.reached, [list(each.parameters()) for each in self.modules()])
        inputs = set(map(id, self.inputs()))
        return [tensor for tensor in find_all(torch.Tensor, held) if id(tensor) not in inputs]

    def tensors(self) -> list[torch.Tensor]:
        buffers = [list(module.buffers()) for module in self.modules()]
        return find_all(torch.Tensor, (self.inputs(), self.weights(), buffers))
