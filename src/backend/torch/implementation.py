"""Names the path that PyTorch takes, without running a convolution."""

from __future__ import annotations

from typing import Any

import torch
from request import DTYPES, Problem

LIBRARIES = {"Mkldnn": "oneDNN", "Cudnn": "cuDNN", "Miopen": "MIOpen", "NnpackSpatial": "NNPACK"}


def selected(problem: Problem, number: int, place: Any) -> str:
    """Asks the function with which PyTorch itself dispatches. Its name is private."""
    layer = problem.layers[number]
    select = getattr(torch._C, "_select_conv_backend", None)
    if not select:
        return "unknown"
    options = {"dtype": DTYPES[problem.dtype], "device": place}
    x = torch.empty(layer.padded_input, memory_format=problem.memory_format, **options)
    shape = problem.find(number, "weights").shape
    weights = torch.empty(shape, memory_format=problem.memory_format, **options)
    weights.requires_grad_(problem.grad or problem.direction != "forward")
    bias = torch.empty(layer.filters, **options) if layer.bias else None
    path = str(
        select(
            x,
            weights,
            bias,
            layer.stride,
            layer.even_padding,
            layer.dilation,
            False,
            (0,) * len(layer.kernel),
            layer.groups,
        ).name
    )
    if "Depthwise" in path:
        return f"depthwise:{path}"
    name = LIBRARIES.get(path, f"native:{path}")
    by_group = layer.groups > 1 and (path.startswith(("Slow2d", "SlowDilated", "Nnpack")))
    return f"{name} (a call for each group)" if by_group else name


def eager(problem: Problem, place: Any) -> str:
    return ", then ".join(
        ("pad + " if layer.extra_padding else "") + selected(problem, number, place)
        for number, layer in enumerate(problem.layers)
    )
