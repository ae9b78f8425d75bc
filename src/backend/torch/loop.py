"""One visit. It mirrors worker/loop.c, and convexp-method(7) shows the order of its steps."""

from __future__ import annotations

import resource
import time
from array import array
from typing import Any

import operands
import operation
import torch
from devices import Cpu
from request import Problem
from timers import HostTimer

# The first trial meets cold caches, and one more may be disturbed.
EVIDENCE_TRIALS = 3


class Loop:
    def __init__(
        self,
        device: Cpu,
        problem: Problem,
        settings: dict[str, Any],
        bind: operation.Binder,
        timer: type[HostTimer],
        began_ns: int,
    ) -> None:
        self.device, self.problem, self.settings = device, problem, settings
        self.bind, self.began_ns = bind, began_ns
        self.starts_ns = array("q", [0]) * settings["iterations"]
        self.timer = timer(device, settings, problem.passes)
        self.operands = operands.Operands(device, problem, settings)
        self.call = bind(*self.operands.in_order())

    def warm_up(self) -> float | None:
        """Returns how long the first operation took, if there was one."""
        count, least_ns = self.settings["warmup"], self.settings["warmup_time"] * 1e9
        done, first = 0, None
        self.device.drain()
        start = time.perf_counter_ns()
        while done < count or (least_ns and time.perf_counter_ns() - start < least_ns):
            self.timer.result = None
            self.timer.result = self.call()
            if done == 0 or least_ns:
                self.device.drain()
            if done == 0:
                first = (time.perf_counter_ns() - start) / 1e9
            done += 1
        self.device.drain()
        return first

    def flush(self) -> None:
        tensors = self.operands.in_order() + operation.as_list(self.timer.result)
        self.device.flush(self.settings["flush"], tensors)

    def prepare(self, sample: int) -> None:
        """Untimed, before each sample."""
        settings, moved = self.settings, sample == 0
        refresh_due = settings["refresh"] and sample % settings["refresh"] == 0
        if refresh_due:
            self.operands.refresh()
            self.call = self.bind(*self.operands.in_order())
            moved |= settings["refresh_mode"] in ("allocate", "rotate")
        if moved:
            self.timer.bind(self.call)
        if moved and refresh_due and self.timer.rehearses:
            self.operands.freshen()
        if settings["flush"] != "none":
            self.flush()
        if settings["idle"] and settings["idle_mode"] == "sleep":
            time.sleep(settings["idle"])
        elif settings["idle"]:
            operands.spin(round(settings["idle"] * 1e9))
        if settings["sync"] == "each":
            self.device.drain()

    def take_samples(self, time_limit: float) -> int:
        count: int = self.settings["iterations"]
        sync = self.settings["sync"] if self.device.asynchronous else "none"
        deadline = time.perf_counter_ns() + time_limit * 1e9
        for sample in range(count):
            self.prepare(sample)
            wait = sync == "each" or (sync == "end" and sample + 1 == count)
            self.starts_ns[sample] = time.perf_counter_ns() - self.began_ns
            self.timer.sample(sample, self.call, wait)
            if time_limit > 0 and time.perf_counter_ns() >= deadline:
                return sample + 1
        return count

    def measure(self, time_limit: float) -> dict[str, Any]:
        first = self.warm_up()
        self.timer.open()
        try:
            sampling_ns = time.perf_counter_ns()
            before = resource.getrusage(resource.RUSAGE_SELF)
            count = self.take_samples(time_limit)
            after = resource.getrusage(resource.RUSAGE_SELF)
            sampling_ns = time.perf_counter_ns() - sampling_ns
        finally:
            self.timer.close()
        self.device.drain()
        self.device.bridge.c.bridge_observe()
        intervals_ns = self.timer.read(count, self.call)
        dispatches_ns = list(self.timer.dispatches_ns[:count])
        if first is None and self.settings["ops_per_iter"] == 1:
            first = intervals_ns[0] / 1e9
        return {
            "intervals_ns": intervals_ns,
            "starts_ns": list(self.starts_ns[:count]),
            "dispatch_ns": dispatches_ns if self.device.asynchronous else None,
            "kernels": self.timer.kernels,
            "first_execution": first,
            "page_faults": after.ru_minflt - before.ru_minflt + after.ru_majflt - before.ru_majflt,
            "context_switches": after.ru_nivcsw - before.ru_nivcsw,
            "busy_cores": (sum(after[:2]) - sum(before[:2])) * 1e9 / max(sampling_ns, 1),
            "wall": (time.perf_counter_ns() - self.began_ns) / 1e9,
        }

    def verify(self) -> None:
        tensors = operation.every_tensor(self.problem, self.operands.in_order(), self.timer.result)
        plain = [tensor.detach().to("cpu", torch.float32).contiguous() for tensor in tensors]
        for listed, tensor in zip(self.problem.tensors, plain):
            if tuple(tensor.shape) != listed.shape:
                raise ValueError(
                    f"the {listed.name} has the shape {tensor.shape}, not {listed.shape}"
                )
        self.device.bridge.verify([tensor.data_ptr() for tensor in plain])

    def time_conversions(self) -> float:
        """The shortest of a few trials. Tensors of the results' shapes stand in for them."""
        problem, memory_format = self.problem, self.problem.memory_format
        pairs = zip(problem.operands(), self.operands.in_order())
        inward = [tensor for listed, tensor in pairs if problem.converts(listed)]
        outward = [
            problem.empty(listed, self.device.place).zero_().contiguous(memory_format=memory_format)
            for listed in problem.results()
            if problem.converts(listed)
        ]
        times = []
        for _ in range(EVIDENCE_TRIALS):
            self.device.drain()
            start = time.perf_counter_ns()
            for tensor in inward:
                tensor.contiguous(memory_format=memory_format)
            for tensor in outward:
                tensor.contiguous()
            self.device.drain()
            times.append(time.perf_counter_ns() - start)
        return min(times) / 1e9
