"""A request's settings and layers, and the tensors that they call for."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import torch

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
INPUT, WEIGHTS, BIAS, OUTPUT = range(4)


@dataclass(frozen=True)
class Layer:
    input: tuple[int, ...]
    filters: int
    groups: int
    kernel: tuple[int, ...]
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    padding: tuple[int, ...]
    padding_end: tuple[int, ...]
    bias: bool
    algorithm: str | None

    def shape(self, role: int) -> tuple[int, ...]:
        if role == INPUT:
            return self.input
        if role == WEIGHTS:
            return (self.filters, self.input[1] // self.groups, *self.kernel)
        if role == BIAS:
            return (self.filters,)
        windows = zip(
            self.input[2:], self.padding, self.padding_end, self.kernel, self.dilation, self.stride
        )
        sizes = (
            (size + near + far - (kernel - 1) * dilation - 1) // stride + 1
            for size, near, far, kernel, dilation, stride in windows
        )
        return (self.input[0], self.filters, *sizes)

    @property
    def even_padding(self) -> tuple[int, ...]:
        return tuple(map(min, self.padding, self.padding_end))

    @property
    def extra_padding(self) -> tuple[int, ...]:
        """What a convolution cannot add by itself, as torch.nn.functional.pad takes it."""
        sides = reversed(list(zip(self.padding, self.padding_end)))
        extra = tuple(side - min(both) for both in sides for side in both)
        return extra if any(extra) else ()

    @property
    def padded_input(self) -> tuple[int, ...]:
        sizes = zip(self.input[2:], self.padding, self.padding_end)
        return (*self.input[:2], *(size + abs(near - far) for size, near, far in sizes))


@dataclass(frozen=True)
class Slot:
    """Numbered as in worker/problem.h."""

    index: int
    shape: tuple[int, ...]
    parameter: bool
    memory_format: Any
    size: int


@dataclass(frozen=True)
class Problem:
    """All that decides which code PyTorch runs."""

    layers: tuple[Layer, ...]
    direction: str
    dtype: str
    layout: str
    reorder: str
    tf32: bool
    deterministic: bool
    grad: bool

    @staticmethod
    def of(message: dict[str, Any]) -> Problem:
        layers = []
        for layer in message["layers"]:
            frozen: dict[str, Any] = {
                key: tuple(value) if isinstance(value, list) else value
                for key, value in layer.items()
            }
            layers.append(Layer(**frozen))
        names = ("direction", "dtype", "layout", "reorder", "tf32", "deterministic", "grad")
        return Problem(tuple(layers), *(message["settings"][name] for name in names))

    @property
    def memory_format(self) -> Any:
        """The one in which the convolution is given its tensors."""
        if self.layout == "nchw":
            return torch.contiguous_format
        return torch.channels_last if len(self.layers[0].kernel) == 2 else torch.channels_last_3d

    def converts(self, parameter: bool) -> bool:
        return self.layout != "nchw" and self.reorder in ("all", "weights" if parameter else "data")

    def slot(self, layer: int, role: int) -> Slot:
        shape, parameter = self.layers[layer].shape(role), role in (WEIGHTS, BIAS)
        plain = role == BIAS or self.converts(parameter)
        size = math.prod(shape) * (4 if self.dtype == "f32" else 2)
        return Slot(
            3 * layer + role,
            shape,
            parameter,
            torch.contiguous_format if plain else self.memory_format,
            size,
        )

    def parameters(self, layer: int) -> list[Slot]:
        roles = (WEIGHTS, BIAS) if self.layers[layer].bias else (WEIGHTS,)
        return [self.slot(layer, role) for role in roles]

    def operands(self) -> list[Slot]:
        """In the order in which the operation takes them."""
        if self.direction == "backward_data":
            return [self.slot(0, OUTPUT), self.slot(0, WEIGHTS)]
        if self.direction == "backward_weights":
            return [self.slot(0, OUTPUT), self.slot(0, INPUT)]
        chain = range(len(self.layers))
        return [self.slot(0, INPUT), *(slot for layer in chain for slot in self.parameters(layer))]

    def results(self) -> list[Slot]:
        if self.direction == "backward_data":
            return [self.slot(0, INPUT)]
        if self.direction == "backward_weights":
            return self.parameters(0)
        return [self.slot(layer, OUTPUT) for layer in range(len(self.layers))]

    def empty(self, slot: Slot, place: Any) -> torch.Tensor:
        return torch.empty(
            slot.shape, dtype=DTYPES[self.dtype], device=place, memory_format=slot.memory_format
        )

    def operand(self, slot: Slot, place: Any) -> torch.Tensor:
        """With `grad`, what a module would hold requires a gradient."""
        recorded = self.grad and (slot.parameter or self.direction == "backward_weights")
        return self.empty(slot, place).requires_grad_(recorded)
