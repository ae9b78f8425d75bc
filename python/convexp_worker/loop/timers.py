"""The timers. Each times the samples that the loop hands it, and gives their intervals at the end.

Those that rest on PyTorch's profiler are in tracing/profiler.py.
"""

from __future__ import annotations

import time
from array import array
from collections.abc import Callable
from typing import Any

import torch

from ..bridge import c
from ..errors import Unsupported
from ..pytorch.devices import Device, Gpu

# As in timer/gated.c: the launches that are queued behind the gate at a time, and the most that fit.
BATCH_LAUNCHES, MOST_LAUNCHES = 8, 30


class HostTimer:
    needs_gpu = False
    # Whether `bind` runs the operation, which changes what the caches hold.
    rehearses = False

    def __init__(self, device: Device, settings: dict[str, Any], launches: int) -> None:
        self.device = device
        self.operations = range(settings["ops_per_iter"])
        self.intervals_ns = array("q", [0]) * settings["iterations"]
        self.dispatches_ns = array("q", [0]) * settings["iterations"]
        self.result: Any = None
        self.kernels: list[dict[str, Any]] | None = None

    def operate(self, call: Callable[[], Any], operations: range) -> int:
        """Returns the host's time inside the calls."""
        start = time.perf_counter_ns()
        for _ in operations:
            # Freed first, so that the call can be given the same memory again.
            self.result = None
            self.result = call()
        return time.perf_counter_ns() - start

    def open(self) -> None:
        """Comes between the warmup and the first sample."""

    def close(self) -> None:
        """Follows `open` on every path."""

    def bind(self, call: Callable[[], Any]) -> None:
        """Comes before the first sample, and whenever the operands have moved."""

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        """It repeats `operate` inline, since an extra call or loop would show in a short time."""
        now, operations = time.perf_counter_ns, iter(self.operations)
        result, self.result = self.result, None
        if len(self.operations) == 1:
            start = now()
            result = None
            result = call()
            end = returned = now()
        else:
            start = now()
            for _ in operations:
                result = None
                result = call()
            end = returned = now()
        if wait:
            self.device.drain()
            end = now()
        self.intervals_ns[index], self.dispatches_ns[index] = end - start, returned - start
        self.result = result

    def read(self, count: int, call: Callable[[], Any]) -> list[int]:
        """Returns the intervals. It follows `close`, once the device has finished."""
        return list(self.intervals_ns[:count])


class EventTimer(HostTimer):
    needs_gpu = True

    def __init__(self, device: Device, settings: dict[str, Any], launches: int) -> None:
        super().__init__(device, settings, launches)
        self.read_at_once = settings["sync"] == "each"
        pairs = 1 if self.read_at_once else settings["iterations"]
        self.events = [torch.cuda.Event(enable_timing=True) for _ in range(2 * pairs)]
        # PyTorch creates an event when it is first recorded.
        for event in self.events:
            event.record()

    def elapsed_ns(self, pair: int) -> int:
        return round(float(self.events[2 * pair].elapsed_time(self.events[2 * pair + 1])) * 1e6)

    def between_events(self, pair: int, call: Callable[[], Any], operations: range) -> int:
        start, end = self.events[2 * pair], self.events[2 * pair + 1]
        stream = torch.cuda.current_stream()
        start.record(stream)
        dispatch_ns = self.operate(call, operations)
        end.record(stream)
        return dispatch_ns

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        pair = 0 if self.read_at_once else index
        self.dispatches_ns[index] = self.between_events(pair, call, self.operations)
        if self.read_at_once:
            self.device.drain()
            self.intervals_ns[index] = self.elapsed_ns(0)

    def read(self, count: int, call: Callable[[], Any]) -> list[int]:
        if self.read_at_once:
            return super().read(count, call)
        return [self.elapsed_ns(pair) for pair in range(count)]


class GatedTimer(EventTimer):
    def __init__(self, device: Device, settings: dict[str, Any], launches: int) -> None:
        if launches > MOST_LAUNCHES:
            raise Unsupported(
                f"the chain makes {launches} launches or more, and {MOST_LAUNCHES} fit behind the "
                "gate; use timer = graph"
            )
        super().__init__(device, settings, launches)
        assert isinstance(device, Gpu)
        self.gate, size = device.gate, max(BATCH_LAUNCHES // launches, 1)
        self.batches = [self.operations[at : at + size] for at in self.operations[::size]]

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        for batch in self.batches:
            try:
                self.gate.close(torch.cuda.current_stream())
                self.dispatches_ns[index] += self.between_events(0, call, batch)
            finally:
                self.gate.open()
            self.device.drain()
            self.gate.check()
            self.intervals_ns[index] += self.elapsed_ns(0)


class GraphTimer(EventTimer):
    rehearses = True
    graph: Any = None

    def open(self) -> None:
        self.capturing_stream = torch.cuda.Stream()

    def bind(self, call: Callable[[], Any]) -> None:
        """torch.cuda.graph is avoided, since it collects garbage and empties the memory cache."""
        self.device.drain()
        graph = torch.cuda.CUDAGraph()
        # A pool of its own would keep another output for each capture. The last graph is never
        # replayed again, and it keeps the pool alive until this one holds it.
        shared = {"pool": self.graph.pool()} if self.graph else {}
        with torch.cuda.stream(self.capturing_stream):
            graph.capture_begin(**shared)
            try:
                super().operate(call, self.operations)
            finally:
                graph.capture_end()
        self.graph = graph
        # The first replay also uploads the graph, which on an H200 took 14 us.
        graph.replay()

    def operate(self, call: Callable[[], Any], operations: range) -> int:
        start = time.perf_counter_ns()
        self.graph.replay()
        return time.perf_counter_ns() - start


class KernelTimer(HostTimer):
    """Sums CUPTI's records of the kernels, which the C code keeps as timer/trace.h describes."""

    needs_gpu = True

    def __init__(self, device: Device, settings: dict[str, Any], launches: int) -> None:
        super().__init__(device, settings, launches)
        c.bridge_trace_start()

    def trace(self, call: Callable[[], Any], operations: range) -> int:
        c.bridge_trace_open_window(len(operations))
        dispatch_ns = self.operate(call, operations)
        self.device.drain()
        c.bridge_trace_close_window()
        return dispatch_ns

    def sample(self, index: int, call: Callable[[], Any], wait: bool) -> None:
        self.dispatches_ns[index] = self.trace(call, self.operations)

    def read(self, count: int, call: Callable[[], Any]) -> list[int]:
        # Lost records are found by comparing operations, so even a lone sample needs another.
        self.trace(call, range(1))
        c.bridge_trace_settle()
        traced = c.bridge_trace_result()
        self.kernels = traced["kernels"]
        return list(traced["intervals_ns"])
