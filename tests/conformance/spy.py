"""Runs the real PyTorch worker as spy.c runs a C one. Usage: spy.py BUILD-DIRECTORY cpu|gpu

With `gpu`, torch.cuda is a stand-in whose tensors live on the CPU. It shows that the worker calls
things in the right order, not that PyTorch accepts those calls on a real device.
"""

import contextlib
import gc
import importlib
import os
import sys
import time
import types

ENQUEUE_NS, FILL_NS, FLUSH_NS = 4000, 1_000_000, 10_000_000
build, kind = sys.argv[1:]
events = os.open("events", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
state = types.SimpleNamespace(now_ns=1, capture=None)


def note(event, duration_ns=0):
    os.write(events, f"{event}\n".encode())
    state.now_ns += duration_ns


class Event:
    def __init__(self, enable_timing):
        assert enable_timing

    def record(self, stream=None):
        note("mark")
        self.at_ns = state.now_ns

    def elapsed_time(self, end):
        return (end.at_ns - self.at_ns) / 1e6


class Graph:
    def capture_begin(self):
        note("capture")
        state.capture = self.calls = []

    def capture_end(self):
        state.capture = None

    def replay(self):
        note("replay", ENQUEUE_NS * len(self.calls))
        for call, result in self.calls:
            result.copy_(call())


def stand_in_for_cuda(torch):
    stream = types.SimpleNamespace(synchronize=lambda: None)
    properties = types.SimpleNamespace(name="a stand-in (no measurement)", L2_cache_size=4096)
    cuda = types.SimpleNamespace(
        is_available=lambda: True,
        device_count=lambda: 1,
        set_device=lambda index: None,
        get_device_properties=lambda index: properties,
        memory_reserved=int,
        memory_allocated=int,
        mem_get_info=lambda: (1 << 30, 1 << 30),
        empty_cache=lambda: None,
        current_stream=lambda: stream,
        Stream=object,
        stream=lambda stream: contextlib.nullcontext(),
        Event=Event,
        CUDAGraph=Graph,
    )
    for module in ("devices", "timers"):
        replaced = {**vars(torch), "cuda": cuda, "device": lambda *_: torch.device("cpu")}
        importlib.import_module(module).torch = types.SimpleNamespace(**replaced)


def watch(owner, name, describe):
    real = getattr(owner, name)

    def watched(*arguments):
        note(*describe(*arguments))
        return real(*arguments)

    setattr(owner, name, watched)


def watch_torch(torch):
    devices, convolve = importlib.import_module("devices"), torch.nn.functional.conv2d
    device = devices.Gpu if kind == "gpu" else devices.Cpu

    def conv2d(*arguments):
        result = convolve(*arguments)
        if state.capture is None:
            note("enqueue-under-gc" if gc.isenabled() else "enqueue", ENQUEUE_NS)
        else:
            state.capture.append((lambda: convolve(*arguments), result.fill_(float("nan"))))
        return result

    torch.nn.functional.conv2d = conv2d
    watch(
        device,
        "fill",
        lambda _, tensor, index, generation: ("fill-weights" if index else "fill-input", FILL_NS),
    )
    watch(device, "flush", lambda _, what, tensors: (f"flush-{what}", FLUSH_NS))
    watch(device, "drain", lambda _: ("drain", 0))
    importlib.import_module("operands").spin = lambda duration_ns: note("spin", duration_ns)
    time.perf_counter_ns = lambda: state.now_ns
    time.sleep = lambda seconds: note("sleep", round(seconds * 1e9))
    if kind == "gpu":
        stand_in_for_cuda(torch)


def main():
    sys.path[0] = f"{build}/torch-worker"
    sys.argv = ["serve.py", f"{build}/convexp-bridge.so"]
    startup = importlib.import_module("startup")
    load_torch = startup.load_torch

    def load_and_watch(*arguments):
        loaded = load_torch(*arguments)
        watch_torch(sys.modules["torch"])
        return loaded

    startup.load_torch = load_and_watch
    os._exit(importlib.import_module("serve").main())


main()
