"""A case as the workload of one visit."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ..errors import Unsupported
from ..loop.buffers import is_refreshed
from ..loop.timers import BATCH_LAUNCHES
from ..loop.workload import Operand
from ..pytorch.switches import Switches
from ..pytorch.tensors import find_all, is_plain, span
from .apply_settings import needs_arguments
from .case import Case

# Small enough for glibc to take from the heap. Freeing a larger block would raise the size from
# which it maps fresh pages, and so change the time of the case's later calls.
CHUNK_ELEMENTS = 8192
# The half types are not among them, since a CPU computes with those in f32.
SLOWED_BY_SUBNORMALS = (torch.float32, torch.float64)


def share_of_subnormals(tensor: torch.Tensor) -> float:
    flat = tensor.detach().as_strided((span(tensor),), (1,))
    least = torch.finfo(tensor.dtype).tiny
    found = sum(
        int(((part != 0) & (part.abs() < least)).sum()) for part in flat.split(CHUNK_ELEMENTS)
    )
    return found / max(len(flat), 1)


def on_cpu(value: Any) -> list[torch.Tensor]:
    return [t for t in find_all(torch.Tensor, value) if is_plain(t) and t.device.type == "cpu"]


class CaseWorkload:
    """The case has made its own tensors, so only those that a refresh replaces are operands."""

    needed_bytes = largest_bytes = 0
    # What a case launches is unknown, so the gated timer is to queue one call at a time.
    launches = BATCH_LAUNCHES
    # The case has set them once, and shares its process with no other.
    switches = Switches()

    def __init__(self, case: Case, settings: dict[str, Any]) -> None:
        self.case, returned = case, case.returned
        # A GPU's flush is a sweep of its cache, which needs no addresses.
        evicts = settings["flush"] == "data" and not case.device.asynchronous
        if (evicts or settings["refresh"]) and not returned.has_arguments:
            raise needs_arguments(case.name, "flush = data" if evicts else "refresh")
        self.held = on_cpu(returned.tensors()) if settings["flush"] != "none" else []
        self.operands: list[Operand] = []
        self.refreshed: list[tuple[torch.Tensor, torch.Tensor]] = []
        for is_parameter, find in ((False, returned.inputs), (True, returned.weights)):
            for tensor in find() if is_refreshed(is_parameter, settings) else ():
                self.add_operand(tensor, is_parameter)
        if settings["refresh"] and not self.operands:
            raise Unsupported(f"case_{case.name} has no tensor for that refresh to replace")
        case.timer, case.refreshed = settings["timer"], self.refreshed

    def add_operand(self, tensor: torch.Tensor, is_parameter: bool) -> None:
        """Integers are left alone, since they are indexes or lengths whose values have a meaning."""
        if not tensor.is_floating_point() or not tensor.numel():
            return
        if not is_plain(tensor) or span(tensor) != tensor.numel():
            raise Unsupported(
                f"case_{self.case.name} has a sparse tensor or a view with gaps, which a refresh "
                "cannot replace by its like"
            )
        size = tensor.numel() * tensor.element_size()
        self.operands.append(Operand(len(self.operands), is_parameter, size))
        self.refreshed.append((tensor, tensor.data))

    def empty(self, operand: Operand) -> torch.Tensor:
        return torch.empty_like(self.refreshed[operand.number][1])

    def fill(self, tensor: torch.Tensor, operand: Operand, generation: int) -> None:
        """Writes the case's own values, rotated by `generation`, so their distribution stays."""
        count = tensor.numel()
        values = self.refreshed[operand.number][1].as_strided((count,), (1,))
        target, shift = tensor.as_strided((count,), (1,)), generation % count
        target[shift:] = values[: count - shift]
        target[:shift] = values[count - shift :]

    def bind(self, tensors: list[torch.Tensor]) -> Callable[[], Any]:
        for (tensor, _), memory in zip(self.refreshed, tensors):
            tensor.data = memory
        return self.case.call

    def touched(self, tensors: list[torch.Tensor], result: Any) -> list[torch.Tensor]:
        return self.held + on_cpu(result)

    def check(
        self, tensors: list[torch.Tensor], result: Any, request: dict[str, Any]
    ) -> dict[str, Any]:
        if request["save_prefix"]:
            raise Unsupported("--save is for layers; your own code can save its tensors itself")
        if not request["verify"]:
            return {}
        self.case.check_compiled()
        returned, shares = self.case.returned, {}
        groups = {"input": returned.inputs(), "weights": returned.weights(), "output": result}
        for name, group in groups.items():
            slowed = [tensor for tensor in on_cpu(group) if tensor.dtype in SLOWED_BY_SUBNORMALS]
            shares[f"subnormal_{name}"] = max(map(share_of_subnormals, slowed), default=0)
        # A share of 0 is not reported, since there may still be subnormals inside the call.
        return {name: share for name, share in shares.items() if share}

    def describe(self) -> dict[str, Any]:
        return {"framework": "PyTorch"}
