"""Carries out the keys that are set on a case of the user's code. The others are left to the code."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from ..errors import Unsupported, notice
from ..pytorch import compiler
from ..pytorch.switches import Switches
from ..pytorch.tensors import DTYPES, find_all
from .case_result import CaseResult

CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}
# A callable alone cannot be converted. These values are let through with a warning, since most code has
# them anyway, and an experiment file may well spell them out.
PLAIN = {"layout": "nchw", "dtype": "f32"}


def needs_arguments(name: str, setting: str) -> Unsupported:
    return Unsupported(
        f"{setting} cannot reach inside a callable alone; let case_{name} return its arguments too, "
        "as in: return model, (x,)"
    )


def set_switches(keys: dict[str, Any]) -> None:
    Switches(*map(keys.get, Switches._fields)).apply()
    if "grad" in keys:
        torch.set_grad_enabled(keys["grad"])


def wanted_form(tensor: torch.Tensor, keys: dict[str, Any]) -> dict[str, Any]:
    form = {"device": keys["device"]} if "device" in keys else {}
    if "dtype" in keys and tensor.is_floating_point():
        form["dtype"] = DTYPES[keys["dtype"]]
    if "layout" in keys and tensor.dim() in CHANNELS_LAST:
        is_plain = keys["layout"] == "nchw"
        form["memory_format"] = torch.contiguous_format if is_plain else CHANNELS_LAST[tensor.dim()]
    return form


def convert(name: str, returned: CaseResult, keys: dict[str, Any]) -> bool:
    """Gives the tensors their device, dtype and layout, and returns whether any changed.

    Each keeps its identity, as under Module.to, so that an optimiser or a closure still has it.
    """
    if not returned.has_arguments:
        for key in (key for key in PLAIN if key in keys):
            if keys[key] != PLAIN[key]:
                raise needs_arguments(name, f"{key} = {keys[key]}")
            notice(f"case_{name} returns a callable alone, so it keeps its own {key}")
        return False
    if not keys.keys() & {"device", *PLAIN}:
        return False
    tensors, changed = returned.tensors(), False
    if keys.get("layout") == "nhwc" and not any(each.dim() in CHANNELS_LAST for each in tensors):
        raise Unsupported(f"case_{name} has no tensor of 4 or 5 dimensions to give layout = nhwc")
    for tensor in tensors:
        form, old = wanted_form(tensor, keys), tensor.data
        # Tensor.to takes a strided view for a plain tensor, and would leave it as it is.
        new = old.to(**form) if form else old
        new = new.contiguous() if form.get("memory_format") == torch.contiguous_format else new
        if new is not old:
            tensor.data, changed = new, True
            if tensor.is_leaf:
                tensor.grad = None
    for module in returned.modules() if changed else ():
        for part in module.modules():
            if isinstance(part, torch.nn.RNNBase):
                part.flatten_parameters()
    return changed


def with_gradients(
    name: str, returned: CaseResult, forward: Callable[[], Any]
) -> Callable[[], Any]:
    """It uses autograd.grad, since backward() would also add each gradient to the one before."""
    if not returned.has_arguments:
        raise needs_arguments(name, "direction = training")
    torch.set_grad_enabled(True)
    for module in returned.modules():
        if not module.training:
            module.train()
    for tensor in returned.inputs():
        if tensor.is_floating_point():
            tensor.requires_grad_()
    wanted = [each for each in returned.inputs() + returned.weights() if each.requires_grad]
    gradients: list[torch.Tensor] = []

    def step() -> Any:
        result = forward()
        outputs = [each for each in find_all(torch.Tensor, result) if each.requires_grad]
        if not outputs:
            raise Unsupported(
                f"case_{name} returns nothing that has a gradient, so it cannot train"
            )
        if not gradients:
            gradients.extend(map(torch.randn_like, outputs))
        torch.autograd.grad(outputs, wanted, gradients, allow_unused=True)
        return result

    return step


def make_call(name: str, returned: CaseResult, settings: dict[str, Any]) -> Callable[[], Any]:
    """Returns the call that is timed. Unless it trains, no Python code of ours runs inside it."""
    function = returned.function
    if settings["mode"] == "compile":
        function = torch.compile(function)
        compiler.dynamo().config.suppress_errors = False
    has_any = returned.args or returned.kwargs
    call = partial(function, *returned.args, **returned.kwargs) if has_any else function
    return with_gradients(name, returned, call) if settings["direction"] == "training" else call
