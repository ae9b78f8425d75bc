"""Layers as a workload: their plan, and their check against the reference."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from ..bridge import COPIER, c
from ..errors import Failed, Unsupported
from ..loop.workload import Operand
from ..pytorch.devices import Device
from . import compiled, implementation, operation
from .problem import Problem


def compare_with_reference(tensors: list[torch.Tensor]) -> None:
    # An exception cannot pass through the C code, so it is kept until that has returned.
    errors: list[Exception] = []

    def copy(number: int, indexes: int | None, count: int, values: int) -> bool:
        """A bridge_copier. Its indexes are in logical order, as torch.take's are."""
        try:
            wanted = tensors[number].detach()
            if indexes:
                places = torch.empty(count, dtype=torch.int64)
                ctypes.memmove(places.data_ptr(), indexes, count * places.element_size())
                wanted = torch.take(wanted, places.to(wanted.device))
            plain = wanted.to("cpu", torch.float32).contiguous()
            ctypes.memmove(values, plain.data_ptr(), count * plain.element_size())
        except Exception as error:  # noqa: BLE001
            errors.append(error)
        return not errors

    try:
        c.bridge_verify(COPIER(copy))
    except Failed as failure:
        raise (errors[0] if errors else failure) from None


class LayersWorkload:
    def __init__(self, device: Device, problem: Problem, mode: str) -> None:
        if problem.layout == "nhwc" and len(problem.layers[0].kernel) == 1:
            raise Unsupported("PyTorch has no channels_last form of a 1D input")
        self.device, self.problem = device, problem
        self.operands = [
            Operand(info.index, info.is_parameter, problem.size(info))
            for info in problem.operands()
        ]
        self.needed_bytes = sum(map(problem.size, problem.tensors))
        self.largest_bytes = max(map(problem.size, problem.tensors))
        # PyTorch does not say what it launches, so each layer counts once in each direction.
        self.launches = len(problem.layers) * (3 if problem.direction == "training" else 1)
        self.switches = problem.switches
        self.switches.apply()
        self.compiled_paths: dict[str, Any] | None = None
        if mode == "eager":
            self.function, self.options = operation.eager(problem, device.place)
        else:
            self.function, self.compiled_paths = compiled.compile_operation(problem, device.place)
            self.options = ()

    def empty(self, operand: Operand) -> torch.Tensor:
        return self.problem.operand(self.problem.tensors[operand.number], self.device.place)

    def fill(self, tensor: torch.Tensor, operand: Operand, generation: int) -> None:
        self.device.fill(tensor, operand.number, generation)

    def bind(self, tensors: list[torch.Tensor]) -> Callable[[], Any]:
        return partial(self.function, *tensors, *self.options)

    def touched(self, tensors: list[torch.Tensor], result: Any) -> list[torch.Tensor]:
        return tensors + operation.as_list(result)

    def check(
        self, tensors: list[torch.Tensor], result: Any, request: dict[str, Any]
    ) -> dict[str, Any]:
        if request["verify"]:
            self.verify(tensors, result)
        if request["evidence"] and self.problem.reorder != "no":
            return {"converting": self.time_conversions(tensors)}
        return {}

    def describe(self) -> dict[str, Any]:
        return self.compiled_paths or implementation.eager(self.problem, self.device.place)

    def verify(self, operands: list[torch.Tensor], result: Any) -> None:
        tensors = operation.every_tensor(self.problem, operands, result)
        for info, tensor in zip(self.problem.tensors, tensors):
            if tuple(tensor.shape) != info.shape:
                raise ValueError(f"the {info.name} has the shape {tensor.shape}, not {info.shape}")
        compare_with_reference(tensors)

    def time_conversions(self, operands: list[torch.Tensor]) -> float:
        """Returns seconds. Other tensors of the results' shapes stand in for the results."""
        problem, memory_format = self.problem, self.problem.memory_format
        inward = [t for info, t in zip(problem.operands(), operands) if problem.converts(info)]
        results = filter(problem.converts, problem.results())
        outward = [problem.empty(info.shape, self.device.place).zero_() for info in results]

        def convert(_: int) -> None:
            for tensor in inward:
                tensor.contiguous(memory_format=memory_format)
            for tensor in outward:
                tensor.contiguous()

        return self.device.shortest_time_ns(convert) / 1e9
