"""A request's settings, layers and tensors. The shapes come from the C code, through the bridge."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from typing import Any

import torch

from ..pytorch.switches import Switches
from ..pytorch.tensors import DTYPES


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
    transposed: bool
    output_padding: tuple[int, ...]
    algorithm: str | None

    @property
    def even_padding(self) -> tuple[int, ...]:
        return tuple(map(min, self.padding, self.padding_end))

    @property
    def extra_padding(self) -> tuple[int, ...]:
        """The uneven part of the padding, in the form that torch.nn.functional.pad takes.

        It is added to the input, or for a transposed layer cut from the output.
        """
        sides = reversed(list(zip(self.padding, self.padding_end)))
        extra = tuple(side - min(both) for both in sides for side in both)
        return extra if any(extra) else ()

    @property
    def options(self) -> tuple[Any, ...]:
        """The arguments that PyTorch's general operators for convolutions all take."""
        window = (self.stride, self.even_padding, self.dilation)
        return (*window, self.transposed, self.output_padding, self.groups)

    @property
    def padded_input(self) -> tuple[int, ...]:
        if self.transposed:
            return self.input
        sizes = zip(self.input[2:], self.padding, self.padding_end)
        return (*self.input[:2], *(size + abs(near - far) for size, near, far in sizes))


@dataclass(frozen=True)
class TensorInfo:
    """One entry of the list of tensors, as model/tensors.h describes it."""

    index: int
    name: str
    layer: int
    role: str
    gradient: bool
    use: str
    shape: tuple[int, ...]

    @property
    def is_parameter(self) -> bool:
        return self.role in ("weights", "bias")


def members(kind: Any, record: dict[str, Any]) -> dict[str, Any]:
    """Picks a dataclass's fields from a record. Lists become tuples, so that it can be hashed."""
    values = {field.name: record[field.name] for field in fields(kind)}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}


@dataclass(frozen=True)
class Problem:
    """All that decides which code PyTorch runs."""

    layers: tuple[Layer, ...]
    tensors: tuple[TensorInfo, ...]
    direction: str
    dtype: str
    layout: str
    reorder: str
    tf32: bool
    deterministic: bool
    grad: bool

    @staticmethod
    def of(request: dict[str, Any]) -> Problem:
        layers = [Layer(**members(Layer, layer)) for layer in request["layers"]]
        tensors = [
            TensorInfo(**members(TensorInfo, {"index": index, **tensor}))
            for index, tensor in enumerate(request["tensors"])
        ]
        record = {**request["settings"], "layers": layers, "tensors": tensors}
        return Problem(**members(Problem, record))

    @property
    def memory_format(self) -> Any:
        """The format in which the convolution is given its tensors."""
        if self.layout == "nchw":
            return torch.contiguous_format
        return torch.channels_last if len(self.layers[0].kernel) == 2 else torch.channels_last_3d

    @property
    def switches(self) -> Switches:
        """A layer sets all of them, since PyTorch's own defaults differ from convexp's."""
        return Switches(self.layers[0].algorithm or "default", self.tf32, self.deterministic)

    def converts(self, info: TensorInfo) -> bool:
        """Whether `reorder` keeps it in plain nchw, so that each operation has to convert it."""
        if self.layout == "nchw" or info.role == "bias" or self.is_inner(info):
            return False
        return self.reorder in ("all", "weights" if info.is_parameter else "data")

    def weights_shape(self, layer: int) -> tuple[int, ...]:
        return next(t.shape for t in self.tensors if (t.layer, t.role) == (layer, "weights"))

    def is_inner(self, info: TensorInfo) -> bool:
        """Whether it lies between two layers of a chain."""
        return info.role == "output" and info.layer + 1 < len(self.layers)

    def operands(self) -> list[TensorInfo]:
        """In the order in which the operation takes them."""
        return [info for info in self.tensors if info.use == "operand"]

    def results(self) -> list[TensorInfo]:
        """Those that the operation returns. What lies between a chain's layers is not among them."""
        return [t for t in self.tensors if t.use == "result" and not self.is_inner(t)]

    def size(self, info: TensorInfo) -> int:
        return math.prod(info.shape) * (4 if self.dtype == "f32" else 2)

    def empty(self, shape: tuple[int, ...], place: Any, plain: bool = False) -> torch.Tensor:
        layout = torch.contiguous_format if plain or len(shape) == 1 else self.memory_format
        return torch.empty(shape, dtype=DTYPES[self.dtype], device=place, memory_format=layout)

    def operand(self, info: TensorInfo, place: Any) -> torch.Tensor:
        """With `grad`, the parameters require a gradient. In training the input does too."""
        if self.direction == "training":
            recorded = not info.gradient
        else:
            recorded = self.grad and (info.is_parameter or self.direction == "backward_weights")
        return self.empty(info.shape, place, self.converts(info)).requires_grad_(recorded)
