"""What the loop needs from the thing that it times."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import torch

from ..pytorch.switches import Switches


class Operand(NamedTuple):
    """Describes a tensor that the loop has the workload make, and that a refresh may replace."""

    number: int
    is_parameter: bool
    bytes: int


class Workload(Protocol):
    """Where a method takes `tensors`, there is one for each operand, in their order."""

    operands: list[Operand]
    # The memory that its tensors will take, and the largest of them. Both are 0 if they exist.
    needed_bytes: int
    largest_bytes: int
    # How many kernels the gated timer is to expect from one operation.
    launches: int
    # They are applied again whenever another point has had a turn.
    switches: Switches

    def empty(self, operand: Operand) -> torch.Tensor: ...

    def fill(self, tensor: torch.Tensor, operand: Operand, generation: int) -> None: ...

    def bind(self, tensors: list[torch.Tensor]) -> Callable[[], Any]:
        """Returns the call that is timed."""

    def touched(self, tensors: list[torch.Tensor], result: Any) -> list[torch.Tensor]:
        """Returns what a flush is to evict."""

    def check(
        self, tensors: list[torch.Tensor], result: Any, request: dict[str, Any]
    ) -> dict[str, Any]:
        """Checks the last operation as the request asks, and returns members of the reply."""

    def describe(self) -> dict[str, Any]:
        """Returns the members of the reply that say what ran. The tensors are freed by then."""
