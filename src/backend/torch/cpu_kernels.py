"""What one operation runs on a CPU: oneDNN's kernels and reorders, and PyTorch's own operators."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from statistics import median, median_low
from typing import Any

# "...,exec,cpu,KIND,KERNEL,...,MILLISECONDS", in oneDNN 2 and 3 alike.
LOG_LINE = re.compile(rb"\bexec\b[^,]*,cpu,(\w+),([^,]+),.*,([\d.e+-]+)$", re.MULTILINE)
# The operators that call oneDNN. Their own time includes that of its kernels.
CALLS_ONEDNN = re.compile(r"mkldnn|^aten::convolution_backward$")
CONVERTS = re.compile(r"^reorder |^aten::copy_$")
# Operators that only allocate, make a view, or pass the call on.
DOES_NO_WORK = re.compile(
    r"^(?!aten::)|^aten::(_?convolution|conv(_transpose)?\dd|thnn_conv2d|slow_conv3d|_nnpack_available"
    r"|empty.*|zeros.*|zero_|fill_|resize_|as_strided_?|view.*|_?unsafe_view|reshape|select|slice|narrow"
    r"|(un)?squeeze|transpose|t|permute|expand|detach|alias|contiguous|clone|to|pad|constant_pad_nd"
    r"|resolve_conj|is_same_size)$"
)


def own_times(event: Any) -> list[tuple[str, float]]:
    """Of every operator beneath the event, each without the operators that it called."""
    return [
        found
        for child in event.cpu_children
        for found in [(child.name, child.self_cpu_time_total / 1e6), *own_times(child)]
    ]


def calls_in(mark: Any, log: bytes) -> dict[tuple[str, str], list[float]]:
    """The seconds of each call in one sample, by name and role."""
    calls = defaultdict(list)
    for kind, kernel, milliseconds in LOG_LINE.findall(log):
        name = f"{kind.decode()} {kernel.decode()}"
        calls[name, "conversion" if CONVERTS.search(name) else "compute"].append(
            float(milliseconds) / 1e3
        )
    beneath = math.fsum(map(math.fsum, calls.values()))
    operators = own_times(mark)
    around = sum(seconds for name, seconds in operators if CALLS_ONEDNN.search(name))
    for name, seconds in operators:
        if beneath and around and CALLS_ONEDNN.search(name):
            calls[name, "other"].append(seconds * max(1 - beneath / around, 0))
        elif DOES_NO_WORK.search(name) or name == "aten::convolution_backward":
            calls[name, "other"].append(seconds)
        else:
            calls[name, "conversion" if CONVERTS.search(name) else "compute"].append(seconds)
    return calls


def list_kernels(marks: list[Any], logs: list[bytes], operations: int) -> list[dict[str, Any]]:
    """For one operation, as medians over the samples, and the slowest first."""
    samples = [calls_in(mark, log) for mark, log in zip(marks, logs)]
    kernels: list[dict[str, Any]] = []
    for name, role in samples[-1]:
        calls = [sample.get((name, role), []) for sample in samples]
        kernels.append(
            {
                "name": name,
                "role": role,
                "calls": math.ceil(median_low(map(len, calls)) / operations),
                "seconds": median(math.fsum(seconds) for seconds in calls) / operations,
            }
        )
    return sorted(kernels, key=lambda kernel: -kernel["seconds"])
