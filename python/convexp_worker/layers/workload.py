"""Layers as a workload: their plan, and their check against the reference."""

from __future__ import annotations

import ctypes
import gc
from collections.abc import Callable
from typing import Any

import torch

from ..bridge import COPIER, c
from ..errors import Failed, Unsupported
from ..loop.workload import Operand
from ..pytorch.devices import Device
from . import compiled, implementation, operation
from .problem import Problem

# Both are kept for later visits. They say what ran, and the first also holds the compiled code.
compiled_problems: dict[Problem, tuple[Callable[..., Any], dict[str, Any]]] = {}
eager_paths: dict[Problem, dict[str, Any]] = {}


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
        self.device, self.problem, self.mode = device, problem, mode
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
        self.binder = self.plan()

    def plan(self) -> operation.Binder:
        problem, place = self.problem, self.device.place
        if self.mode == "eager":
            return operation.eager_binder(problem, place)
        if problem not in compiled_problems:
            compiled_problems[problem] = compiled.compile_operation(problem, place)
            gc.collect()
            gc.freeze()
        return operation.binder(compiled_problems[problem][0])

    def empty(self, operand: Operand) -> torch.Tensor:
        return self.problem.operand(self.problem.tensors[operand.number], self.device.place)

    def fill(self, tensor: torch.Tensor, operand: Operand, generation: int) -> None:
        self.device.fill(tensor, operand.number, generation)

    def bind(self, tensors: list[torch.Tensor]) -> Callable[[], Any]:
        return self.binder(*tensors)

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
        if self.mode != "eager":
            return compiled_problems[self.problem][1]
        if self.problem not in eager_paths:
            eager_paths[self.problem] = implementation.eager(self.problem, self.device.place)
        return eager_paths[self.problem]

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
        outward = [
            problem.empty(info, self.device.place).zero_().contiguous(memory_format=memory_format)
            for info in filter(problem.converts, problem.results())
        ]

        def convert(_: int) -> None:
            for tensor in inward:
                tensor.contiguous(memory_format=memory_format)
            for tensor in outward:
                tensor.contiguous()

        return self.device.shortest_time_ns(convert) / 1e9
