"""The call that is timed: a function from a problem's operands to its result."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable  # noqa: UP035 - the alias below needs it on Python 3.8

import torch
from request import DTYPES, WEIGHTS, Layer, Problem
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
        layer.padded_input if of_data else layer.shape(WEIGHTS),
        dtype=DTYPES[problem.dtype],
        device=place,
        memory_format=problem.memory_format,
    ).zero_()

    def data(gradient: torch.Tensor, weights: torch.Tensor) -> Any:
        result = operator(gradient, unread, weights, *settings)[0]
        return functional.pad(result, unpadding) if extra else result

    def parameters(gradient: torch.Tensor, x: torch.Tensor) -> Any:
        return operator(gradient, functional.pad(x, extra) if extra else x, unread, *settings)[1:]

    return data if of_data else parameters


def with_conversions(problem: Problem, inner: Callable[..., Any]) -> Callable[..., Any]:
    memory_format, of_weights = problem.memory_format, problem.direction == "backward_weights"
    converted = [
        len(slot.shape) > 1 and problem.converts(slot.parameter) for slot in problem.operands()
    ]
    converts_result = problem.converts(of_weights)

    def converting(*operands: torch.Tensor) -> Any:
        result = inner(
            *[
                tensor.contiguous(memory_format=memory_format) if convert else tensor
                for tensor, convert in zip(operands, converted)
            ]
        )
        if not converts_result:
            return result
        return (result[0].contiguous(), result[1]) if of_weights else result.contiguous()

    return converting if converts_result or any(converted) else inner


def build(problem: Problem, place: Any) -> Callable[..., Any]:
    inner = forward(problem) if problem.direction == "forward" else backward(problem, place)
    return with_conversions(problem, inner)


def binder(function: Callable[..., Any]) -> Binder:
    return lambda *operands: partial(function, *operands)


def eager_binder(problem: Problem, place: Any) -> Binder:
    """A lone convolution is called with no Python frame of ours around it."""
    layer, converts = problem.layers[0], problem.converts(True) or problem.converts(False)
    if len(problem.layers) > 1 or problem.direction != "forward" or layer.extra_padding or converts:
        return binder(build(problem, place))
    convolve, rest = getattr(functional, f"conv{len(layer.kernel)}d"), options(layer)
    return lambda x, weights, bias=None: partial(convolve, x, weights, bias, *rest)


def every_slot(
    problem: Problem, operands: list[torch.Tensor], result: Any
) -> dict[int, torch.Tensor]:
    """For the check. A chain keeps nothing from between its layers, so that is computed again."""
    tensors = {slot.index: tensor for slot, tensor in zip(problem.operands(), operands)}
    slots = problem.results()
    if problem.direction == "backward_weights":
        return {**tensors, **{slot.index: tensor for slot, tensor in zip(slots, result)}}
    x = operands[0]
    for number, slot in enumerate(slots[:-1]):
        parameters = (tensors[parameter.index] for parameter in problem.parameters(number))
        x = tensors[slot.index] = forward_layer(problem.layers[number])(x, *parameters)
    return {**tensors, slots[-1].index: result}
