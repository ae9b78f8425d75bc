"""The call that is timed: a function from a problem's operands to its results.

One result is returned as it is, and several as a sequence, in the order of the list of tensors.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Callable  # noqa: UP035 - the alias below needs it on Python 3.8

import torch
from request import DTYPES, Layer, Problem
from torch.nn import functional

# Takes the operands, and gives the call without arguments.
Binder = Callable[..., Callable[[], Any]]


def options(layer: Layer) -> tuple[Any, ...]:
    """As people write them, with one number where one will do: a tuple takes longer to read."""
    sizes = (layer.stride, layer.even_padding, layer.dilation)
    return (*(size[0] if len(set(size)) == 1 else size for size in sizes), layer.groups)


def forward_layer(layer: Layer) -> Callable[..., Any]:
    convolve = getattr(functional, f"conv{len(layer.kernel)}d")
    stride, padding, dilation, groups = options(layer)
    extra = layer.extra_padding

    def plain(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
        return convolve(x, weights, bias, stride, padding, dilation, groups)

    def padded(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
        return plain(functional.pad(x, extra), weights, bias)

    return padded if extra else plain


def forward(problem: Problem) -> Callable[..., Any]:
    steps, first = [], 0
    for layer in problem.layers:
        end = first + 1 + layer.bias
        steps.append((forward_layer(layer), first, end))
        first = end

    def chain(x: torch.Tensor, *parameters: torch.Tensor) -> torch.Tensor:
        for step, start, stop in steps:
            x = step(x, *parameters[start:stop])
        return x

    return chain if len(steps) > 1 else steps[0][0]


def backward(problem: Problem, place: Any) -> Callable[..., Any]:
    """The operator that autograd calls. It takes the tensor whose gradient it makes, for its shape."""
    layer, of_data = problem.layers[0], problem.direction == "backward_data"
    operator = torch.ops.aten.convolution_backward.default
    extra, unpadding = layer.extra_padding, tuple(-side for side in layer.extra_padding)
    with_bias = layer.bias and not of_data
    settings = (
        [layer.filters] if with_bias else None,
        layer.stride,
        layer.even_padding,
        layer.dilation,
        False,
        (0,) * len(layer.kernel),
        layer.groups,
        (of_data, not of_data, with_bias),
    )
    unread = torch.empty(
        layer.padded_input if of_data else problem.find(0, "weights").shape,
        dtype=DTYPES[problem.dtype],
        device=place,
        memory_format=problem.memory_format,
    ).zero_()

    def data(weights: torch.Tensor, gradient: torch.Tensor) -> Any:
        result = operator(gradient, unread, weights, *settings)[0]
        return functional.pad(result, unpadding) if extra else result

    def parameters(x: torch.Tensor, gradient: torch.Tensor) -> Any:
        return operator(gradient, functional.pad(x, extra) if extra else x, unread, *settings)[1:]

    return data if of_data else parameters


def as_list(results: Any) -> list[torch.Tensor]:
    several = results if isinstance(results, (tuple, list)) else [results]
    return [tensor for tensor in several if tensor is not None]


def with_conversions(problem: Problem, inner: Callable[..., Any]) -> Callable[..., Any]:
    memory_format = problem.memory_format
    inward = [problem.converts(listed) for listed in problem.operands()]
    outward = [problem.converts(listed) for listed in problem.results()]

    def converting(*operands: torch.Tensor) -> Any:
        results = inner(
            *[
                tensor.contiguous(memory_format=memory_format) if convert else tensor
                for tensor, convert in zip(operands, inward)
            ]
        )
        return [
            tensor.contiguous() if convert else tensor
            for tensor, convert in zip(as_list(results), outward)
        ]

    return converting if any(inward + outward) else inner


def build(problem: Problem, place: Any) -> Callable[..., Any]:
    inner = forward(problem) if problem.direction == "forward" else backward(problem, place)
    return with_conversions(problem, inner)


def binder(function: Callable[..., Any]) -> Binder:
    return lambda *operands: partial(function, *operands)


def eager_binder(problem: Problem, place: Any) -> Binder:
    """A lone convolution is called with no Python frame of ours around it."""
    layer, converts = problem.layers[0], any(map(problem.converts, problem.tensors))
    if len(problem.layers) > 1 or problem.direction != "forward" or layer.extra_padding or converts:
        return binder(build(problem, place))
    convolve, rest = getattr(functional, f"conv{len(layer.kernel)}d"), options(layer)
    return lambda x, weights, bias=None: partial(convolve, x, weights, bias, *rest)


def every_tensor(
    problem: Problem, operands: list[torch.Tensor], results: Any
) -> list[torch.Tensor]:
    """For the check. A chain keeps nothing from between its layers, so that is computed again."""
    known = dict(zip(problem.operands() + problem.results(), operands + as_list(results)))
    x = operands[0]
    for number, layer in enumerate(problem.layers[:-1]):
        parameters = [known[t] for t in problem.operands() if t.parameter and t.layer == number]
        x = known[problem.find(number, "output")] = forward_layer(layer)(x, *parameters)
    return [known[listed] for listed in problem.tensors]
