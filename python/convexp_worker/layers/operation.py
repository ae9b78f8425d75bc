"""The call that is timed: a function from a problem's operands to its results.

One result is returned as it is, and several as a sequence, in the order of the list of tensors.
"""

from __future__ import annotations

import operator
from typing import Any, Callable

import torch
from torch.nn import functional

from .problem import Layer, Problem

Compiler = Callable[[Callable[..., Any]], Callable[..., Any]]


def call_of(layer: Layer) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """PyTorch's function, and the arguments that follow its three tensors.

    A size is one number where that will do, as people write it. PyTorch parses a tuple more slowly.
    """
    stride, padding, dilation, output_padding = (
        size[0] if len(set(size)) == 1 else size
        for size in (layer.stride, layer.even_padding, layer.dilation, layer.output_padding)
    )
    if layer.transposed:
        options = (stride, padding, output_padding, layer.groups, dilation)
        return getattr(functional, f"conv_transpose{len(layer.kernel)}d"), options
    function = getattr(functional, f"conv{len(layer.kernel)}d")
    return function, (stride, padding, dilation, layer.groups)


def forward_layer(layer: Layer) -> Callable[..., Any]:
    convolve, options = call_of(layer)
    extra, cut = layer.extra_padding, tuple(-side for side in layer.extra_padding)

    def plain(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
        return convolve(x, weights, bias, *options)

    def padded(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
        return plain(functional.pad(x, extra), weights, bias)

    def cropped(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
        return functional.pad(plain(x, weights, bias), cut)

    if not extra:
        return plain
    return cropped if layer.transposed else padded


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
    """Calls the operator that autograd would. It needs the tensor `unread` only for its shape."""
    layer, of_data = problem.layers[0], problem.direction == "backward_data"
    gradients_of = torch.ops.aten.convolution_backward.default
    of_input, of_output = (
        ((), layer.extra_padding) if layer.transposed else (layer.extra_padding, ())
    )
    unpadding = tuple(-side for side in of_input)
    with_bias = layer.bias and not of_data
    wanted = (of_data, not of_data, with_bias)
    settings = ([layer.filters] if with_bias else None, *layer.options, wanted)
    unread = problem.empty(layer.padded_input if of_data else problem.weights_shape(0), place)
    unread.zero_()

    def data(weights: torch.Tensor, gradient: torch.Tensor) -> Any:
        gradient = functional.pad(gradient, of_output) if of_output else gradient
        result = gradients_of(gradient, unread, weights, *settings)[0]
        return functional.pad(result, unpadding) if of_input else result

    def parameters(x: torch.Tensor, gradient: torch.Tensor) -> Any:
        gradient = functional.pad(gradient, of_output) if of_output else gradient
        x = functional.pad(x, of_input) if of_input else x
        return gradients_of(gradient, x, unread, *settings)[1:]

    return data if of_data else parameters


def training(problem: Problem, run_forward: Callable[..., Any]) -> Callable[..., Any]:
    """Through autograd, as a model trains. The last operand is the output's gradient.

    It is autograd.grad and not backward(), which would also add each gradient to the one before.
    """
    places = [(info.layer, info.role) for info in problem.operands()]
    wanted = operator.itemgetter(
        *(places.index((t.layer, t.role)) for t in problem.results() if t.gradient)
    )

    def step(*operands: torch.Tensor) -> Any:
        output = run_forward(*operands[:-1])
        return (output, *torch.autograd.grad(output, wanted(operands), operands[-1]))

    return step


def as_list(results: Any) -> list[torch.Tensor]:
    several = results if isinstance(results, (tuple, list)) else [results]
    return [tensor for tensor in several if tensor is not None]


def with_conversions(problem: Problem, inner: Callable[..., Any]) -> Callable[..., Any]:
    memory_format = problem.memory_format
    inward = [problem.converts(info) for info in problem.operands()]
    outward = [problem.converts(info) for info in problem.results()]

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


def build(
    problem: Problem, place: Any, compiler: Compiler = lambda function: function
) -> Callable[..., Any]:
    if problem.direction == "training":
        # As for a model: only the forward call is compiled, and that compiles its backward too.
        return with_conversions(problem, training(problem, compiler(forward(problem))))
    inner = forward(problem) if problem.direction == "forward" else backward(problem, place)
    return compiler(with_conversions(problem, inner))


def eager(problem: Problem, place: Any) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """Returns the function, and the arguments that follow the operands."""
    layer, converts = problem.layers[0], any(map(problem.converts, problem.tensors))
    if len(problem.layers) > 1 or problem.direction != "forward" or layer.extra_padding or converts:
        return build(problem, place), ()
    # A lone convolution is called directly, so that no Python code of ours is timed with it.
    convolve, options = call_of(layer)
    return convolve, options if layer.bias else (None, *options)


def every_tensor(
    problem: Problem, operands: list[torch.Tensor], results: Any
) -> list[torch.Tensor]:
    """Lists them for the check. Those between a chain's layers were not kept, and are recomputed."""
    known = dict(zip(problem.operands() + problem.results(), operands + as_list(results)))
    inner = [info for info in problem.tensors if problem.is_inner(info)]
    if inner:
        outputs = [operands[0]]
        for number, layer in enumerate(problem.layers):
            parameters = [
                known[t] for t in problem.operands() if t.is_parameter and t.layer == number
            ]
            outputs.append(forward_layer(layer)(outputs[-1], *parameters))
        values = gradients = outputs[1:-1]
        if problem.direction == "training":
            gradients = list(torch.autograd.grad(outputs[-1], values, operands[-1]))
        known.update({t: (gradients if t.gradient else values)[t.layer] for t in inner})
    return [known[info] for info in problem.tensors]
