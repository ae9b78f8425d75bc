"""The timers. Each times the samples that the loop hands it, and gives their intervals at the end."""

from __future__ import annotations

import time
from array import array
from collections.abc import Callable
from typing import Any

import torch
from bridge import Failed, Unsupported
from devices import Cpu

SAMPLE_MARK = "convexp sample"
# The profiler keeps every event in memory, and then takes long to read them back.
MOST_PROFILED_CALLS = 100_000


class HostTimer:
    needs_gpu = False

    def __init__(self, device: Cpu, settings: dict[str, Any]) -> None:
        self.device = device
        self.operations = range(settings["ops_per_iter"])
        self.intervals_ns = array("q", [0]) * settings["iterations"]
        self.result: Any = None

    def operate(self, call: Callable[[], Any]) -> None:
        for _ in self.operations:
            # Freed first, so that the call can be given the same memory again.
            self.result = None
            self.result = call()

    def open(self) -> None:
        """Comes between the warmup and the first sample."""

    def close(self) -> None:
        """Follows `open` on every path."""

    def bind(self, call: Callable[[], Any]) -> None:
        """Comes before the first sample, and whenever the operands have moved."""

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        """`operate` is written out here, since one more Python call would show in a short time."""
        now, operations = time.perf_counter_ns, iter(self.operations)
        result, self.result = self.result, None
        start = now()
        for _ in operations:
            result = None
            result = call()
        if wait:
            self.device.drain()
        self.intervals_ns[index] = now() - start
        self.result = result

    def read(self, count: int) -> list[int]:
        """After `close` and a drain."""
        return list(self.intervals_ns[:count])


class EventTimer(HostTimer):
    needs_gpu = True

    def __init__(self, device: Cpu, settings: dict[str, Any]) -> None:
        super().__init__(device, settings)
        self.read_at_once = settings["sync"] == "each"
        pairs = 1 if self.read_at_once else settings["iterations"]
        self.events = [torch.cuda.Event(enable_timing=True) for _ in range(2 * pairs)]
        # PyTorch creates an event when it is first recorded.
        for event in self.events:
            event.record()

    def between_events(self, call: Callable[[], Any]) -> None:
        self.operate(call)

    def elapsed_ns(self, pair: int) -> int:
        return round(float(self.events[2 * pair].elapsed_time(self.events[2 * pair + 1])) * 1e6)

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        pair = 0 if self.read_at_once else index
        start, end, stream = (
            self.events[2 * pair],
            self.events[2 * pair + 1],
            torch.cuda.current_stream(),
        )
        start.record(stream)
        self.between_events(call)
        end.record(stream)
        if self.read_at_once:
            self.device.drain()
            self.intervals_ns[index] = self.elapsed_ns(0)

    def read(self, count: int) -> list[int]:
        return (
            super().read(count) if self.read_at_once else [self.elapsed_ns(i) for i in range(count)]
        )


class GraphTimer(EventTimer):
    def open(self) -> None:
        self.capturing_stream = torch.cuda.Stream()

    def bind(self, call: Callable[[], Any]) -> None:
        """Not torch.cuda.graph, which would also collect garbage and empty the allocator's cache."""
        self.device.drain()
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.stream(self.capturing_stream):
            self.graph.capture_begin()
            try:
                self.operate(call)
            finally:
                self.graph.capture_end()

    def between_events(self, call: Callable[[], Any]) -> None:
        self.graph.replay()


class ProfilerTimer(HostTimer):
    """The total that the profiler's table prints: of the kernels on a GPU, else of the operators."""

    def open(self) -> None:
        if len(self.operations) * len(self.intervals_ns) > MOST_PROFILED_CALLS:
            raise Unsupported(
                f"the profiler holds at most {MOST_PROFILED_CALLS:,} calls in a visit"
            )
        kinds = torch.profiler.ProfilerActivity
        self.profile = torch.profiler.profile(
            activities=[kinds.CPU] + [kinds.CUDA] * self.device.asynchronous
        )
        self.profile.start()

    def close(self) -> None:
        self.device.drain()
        self.profile.stop()

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        with torch.profiler.record_function(SAMPLE_MARK):
            self.operate(call)
        if wait:
            self.device.drain()

    def microseconds(self, mark: Any) -> float:
        if not self.device.asynchronous:
            return float(sum(child.cpu_time_total for child in mark.cpu_children))
        renamed = hasattr(mark, "device_time_total")
        return float(mark.device_time_total if renamed else mark.cuda_time_total)

    def read(self, count: int) -> list[int]:
        marks = [
            event
            for event in self.profile.events()
            if event.name == SAMPLE_MARK and event.device_type == torch.autograd.DeviceType.CPU
        ]
        marks.sort(key=lambda mark: mark.time_range.start)
        intervals_ns = [round(self.microseconds(mark) * 1000) for mark in marks]
        if len(marks) != count or not any(intervals_ns):
            raise Failed(
                f"the profiler recorded work in {sum(map(bool, intervals_ns))} of {count} samples"
            )
        return intervals_ns


TIMERS = {"host": HostTimer, "event": EventTimer, "graph": GraphTimer, "profiler": ProfilerTimer}
