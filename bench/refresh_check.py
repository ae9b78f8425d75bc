"""Checks the answer to the refresh question with PyTorch alone. Usage: python3 refresh_check.py

Before every fifth call of a convolution it does something else, outside the timer. It prints how
much longer that call takes than the one before: by two CUDA events, and by the host's clock around
the call. If the cost is the host's, the two agree, any other work has it too, and it goes away when
the GPU is kept busy until the call has been queued.
"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable

import torch

PERIOD, REFRESHES, WARMUP = 5, 100, 200
INPUT, WEIGHTS = (32, 3, 224, 224), (16, 3, 3, 3)
# About half a millisecond, which is far longer than the host needs to queue one call.
HOLD_CYCLES = 1_000_000


def new_operands(device: str, shape: tuple[int, ...]) -> list[torch.Tensor]:
    weights = torch.nn.init.xavier_normal_(torch.empty(WEIGHTS, device=device))
    return [torch.randn(shape, device=device) * 0.225 + 0.45, weights]


def time_call(operands: list[torch.Tensor], held: bool) -> tuple[float, float]:
    """Microseconds between the events, and on the host."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda.synchronize()
    if held:
        torch.cuda._sleep(HOLD_CYCLES)
    start.record()
    began_ns = time.perf_counter_ns()
    torch.nn.functional.conv2d(operands[0], operands[1], None, 1, 1)
    host_ns = time.perf_counter_ns() - began_ns
    end.record()
    torch.cuda.synchronize()
    return start.elapsed_time(end) * 1e3, host_ns / 1e3


def measure(operands: list[torch.Tensor], between: Callable[[], object], held: bool) -> list[float]:
    """A settled call by the events; then what the next call takes more, by both clocks."""
    pairs = []
    for _ in range(REFRESHES):
        before = [time_call(operands, held) for _ in range(PERIOD - 1)][-1]
        between()
        pairs.append((before, time_call(operands, held)))
    costs = [[after[clock] - before[clock] for before, after in pairs] for clock in (0, 1)]
    return [statistics.median(column) for column in ([before[0] for before, _ in pairs], *costs)]


def print_table(device: str) -> None:
    operands = new_operands(device, INPUT)

    def refresh() -> None:
        operands[:] = new_operands(device, INPUT)

    cases: list[tuple[str, Callable[[], object], bool]] = [
        ("nothing", lambda: None, False),
        ("new input and weights", refresh, False),
        ("the same, with the GPU held", refresh, True),
        ("the same work on other tensors", lambda: new_operands(device, INPUT), False),
        ("the same calls on tiny CPU tensors", lambda: new_operands("cpu", (1, 3, 4, 4)), False),
    ]
    for _ in range(WARMUP):
        time_call(operands, False)
    print(f"{'Between the calls':36}{'a call, us':>12}{'events, more':>14}{'host, more':>12}")
    for name, between, held in cases:
        settled, by_events, by_host = measure(operands, between, held)
        print(f"{name:36}{settled:12.1f}{by_events:+14.1f}{by_host:+12.1f}")


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This needs a PyTorch that can use a GPU.")
    torch.backends.cudnn.benchmark = torch.backends.cudnn.deterministic = True
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    print_table("cuda")
