"""Runs the real PyTorch worker as spy.c runs a C one. Usage: spy.py BUILD-DIRECTORY cpu|gpu

With `gpu` it runs on the stand-in for torch.cuda. The clock is that stand-in's in either case.
"""

import gc
import os
import sys
import time

sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "../standin"))
import torch_cuda
from torch_cuda import before, machine, torch_worker

ENQUEUE_NS, FILL_NS, FLUSH_NS = 4000, 1_000_000, 10_000_000
build, kind = sys.argv[1:]
events = os.open("events", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)


def note(event, duration_ns=0):
    os.write(events, f"{event}\n".encode())
    machine.spend(duration_ns)


def note_call(*arguments):
    if machine.capture is None:
        note("enqueue-under-gc" if gc.isenabled() else "enqueue", ENQUEUE_NS * (kind == "cpu"))


def note_fill(device, tensor, index, generation):
    note("fill-weights" if index else "fill-input", FILL_NS)


def watch_torch(torch):
    if kind == "gpu":
        torch_cuda.install(torch, build)
    devices = torch_worker.module("pytorch.devices")
    device = devices.Gpu if kind == "gpu" else devices.Cpu
    machine.note = note
    before(torch.nn.functional, "conv2d", note_call)
    before(device, "fill", note_fill)
    before(device, "flush", lambda _, what, tensors: note(f"flush-{what}", FLUSH_NS))
    before(device, "drain", lambda _: note("drain"))
    torch_worker.module("loop.buffers").spin = lambda duration_ns: note("spin", duration_ns)
    time.perf_counter_ns = lambda: machine.host_ns
    time.sleep = lambda seconds: note("sleep", round(seconds * 1e9))


torch_worker.load_cupti_first(build)
torch_worker.serve(build, watch_torch)
