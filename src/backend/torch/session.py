"""A greeted worker: what it offers, and the plan of each visit."""

from __future__ import annotations

import gc
import platform
import time
from collections.abc import Callable
from typing import Any

import compiled
import devices
import implementation
import operation
import torch
from bridge import Bridge, Unsupported
from loop import Loop
from profiling import CpuTracer, ProfilerTimer
from request import Problem
from timers import EventTimer, GatedTimer, GraphTimer, HostTimer, KernelTimer

TIMERS = {
    "host": HostTimer,
    "event": EventTimer,
    "gated": GatedTimer,
    "graph": GraphTimer,
    "profiler": ProfilerTimer,
    "kernel": KernelTimer,
}


def offers(device: devices.Cpu) -> dict[str, str]:
    """What this worker carries out. Of any other key it takes only the default."""
    usable = [name for name, timer in TIMERS.items() if device.asynchronous or not timer.needs_gpu]
    return {
        "groups stride dilation padding padding_end output_padding device threads": "*",
        "bias transposed tf32 deterministic grad pin ftz": "no yes",
        "direction": "forward backward_data backward_weights training",
        "dtype": "f32 f16 bf16",
        "layout": "nchw nhwc",
        "reorder": "no data weights all",
        "mode": "eager compile" if hasattr(torch, "compile") else "eager",
        "data weights refresh ops_per_iter idle": "*",
        "refresh_target": "both input weights",
        "refresh_mode": "allocate fill rewrite rotate decoy pause",
        "allocator": device.allocators,
        "flush": "none data all",
        "sync": "each end none",
        "timer": " ".join(usable),
        "idle_mode": "sleep spin",
        "output": "allocate",
    }


def set_switches(problem: Problem) -> None:
    """Every one, for every visit: PyTorch's own defaults differ from convexp's."""
    algorithm, backends = problem.layers[0].algorithm, torch.backends
    backends.cudnn.enabled = backends.mkldnn.enabled = algorithm != "native"
    backends.cudnn.benchmark = algorithm == "benchmark"
    backends.cudnn.allow_tf32 = backends.cuda.matmul.allow_tf32 = problem.tf32
    backends.cudnn.deterministic = problem.deterministic
    if hasattr(backends.mkldnn, "deterministic"):
        backends.mkldnn.deterministic = problem.deterministic


class Session:
    def __init__(self, bridge: Bridge, process: dict[str, Any], threads: int) -> None:
        self.bridge, self.threads, self.backend = bridge, threads, process["backend"]
        self.device = devices.open_device(bridge, process)
        self.compiled: dict[Problem, tuple[Callable[..., Any], dict[str, Any]]] = {}
        self.eager_paths: dict[Problem, dict[str, Any]] = {}
        # From here on it runs only between visits, and passes over what the import made.
        gc.disable()
        gc.freeze()

    def describe(self) -> dict[str, Any]:
        facts = {"python": platform.python_version()}
        for library in ("oneDNN", "BLAS", "CUDA", "cuDNN"):
            if library in implementation.versions():
                facts[library.lower()] = implementation.versions()[library]
        return {
            "version": f"PyTorch {torch.__version__}",
            "device": self.device.name,
            "device_name": self.device.model,
            "threads": self.threads,
            "asynchronous": self.device.asynchronous,
            "allocates_output": True,
            "traces": True,
            "separates": self.device.separates,
            "facts": facts,
            **self.bridge.offer(offers(self.device)),
        }

    def answer(self, line: bytes, message: dict[str, Any]) -> dict[str, Any]:
        try:
            message.update(
                self.bridge.begin(line, self.device.asynchronous, self.device.free_bytes())
            )
            if message["request"] == "algorithms":
                return {"algorithms": self.algorithms(message["settings"]["algorithm"])}
            return self.visit(message)
        finally:
            self.bridge.c.bridge_end()
            gc.collect()

    def algorithms(self, policy: str | None) -> list[str]:
        if policy == "remembered":
            raise Unsupported(
                "PyTorch cannot keep a search's winner beyond its process; use algorithm = search"
            )
        if policy == "search":
            return ["benchmark"]
        return (
            ["default", "benchmark", "native"]
            if self.device.asynchronous
            else ["default", "native"]
        )

    def check(self, problem: Problem) -> None:
        """Refuses what a list of offers cannot express."""
        algorithms = {layer.algorithm or "default" for layer in problem.layers}
        if len(algorithms) > 1 or not algorithms <= {"default", "benchmark", "native"}:
            offered = ", ".join(self.algorithms(None))
            raise Unsupported(
                f"{self.backend} has no algorithm = {max(algorithms)} (it offers: {offered})"
            )
        if problem.layout == "nhwc" and len(problem.layers[0].kernel) == 1:
            raise Unsupported("PyTorch has no channels_last form of a 1D input")

    def plan(self, problem: Problem, mode: str) -> tuple[operation.Binder, dict[str, Any] | None]:
        place = self.device.place
        if mode == "eager":
            return operation.eager_binder(problem, place), None
        if problem not in self.compiled:
            self.compiled[problem] = compiled.compile_operation(problem, place)
            gc.collect()
            gc.freeze()
        function, ran = self.compiled[problem]
        return operation.binder(function), ran

    def visit(self, message: dict[str, Any]) -> dict[str, Any]:
        settings, problem = message["settings"], Problem.of(message)
        self.check(problem)
        set_switches(problem)
        began_ns = time.perf_counter_ns()
        bind, ran = self.plan(problem, settings["mode"])
        setup = (time.perf_counter_ns() - began_ns) / 1e9

        largest = max(map(problem.size, problem.tensors))
        self.device.reset_allocator(largest, settings["allocator"] == "pool")
        traces_cpu = message["visit"].get("trace") and not self.device.asynchronous
        timer = CpuTracer if traces_cpu else TIMERS[settings["timer"]]
        loop = Loop(self.device, problem, settings, bind, timer, began_ns)
        reply = loop.measure(message["visit"]["time_limit"] or 0)
        if message["visit"]["verify"]:
            loop.verify()
        if message["visit"]["evidence"] and problem.reorder != "no":
            reply["converting"] = loop.time_conversions()
        del loop
        if ran is None and problem not in self.eager_paths:
            self.eager_paths[problem] = implementation.eager(problem, self.device.place)
        return {
            **self.bridge.figures(),
            **reply,
            "setup": setup,
            **(ran or self.eager_paths[problem]),
        }
