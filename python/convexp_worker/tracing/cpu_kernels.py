"""What one operation runs on a CPU: oneDNN's kernels and reorders, and PyTorch's own operators."""

from __future__ import annotations

import math
import re
from statistics import median, median_low
from typing import Any, Dict, List

# "...,exec,cpu,KIND,KERNEL,...,MILLISECONDS", in oneDNN 2 and 3 alike.
LOG_LINE = re.compile(rb"\bexec\b[^,]*,cpu,(\w+),([^,]+),.*,([\d.e+-]+)$", re.MULTILINE)
# The operators that call oneDNN. Their own time includes that of its kernels.
CALLS_ONEDNN = re.compile(r"mkldnn|^aten::convolution_backward$")
CONVERTS = re.compile(r"^reorder |^aten::copy_$")
LAYS_OUT = re.compile(r"^aten::(contiguous|mkldnn_convolution|convolution_backward)$")
PLAIN_COPY = "aten::copy_ (data or type)"
PYTHON_ITSELF = "Python (outside any operator)"
# Operators that only allocate, make a view, or pass the call on.
DOES_NO_WORK = re.compile(
    r"^(?!aten::)|^aten::(_?convolution(_backward)?|conv(_transpose)?\dd|thnn_conv2d|slow_conv3d"
    r"|_nnpack_available|empty.*|zeros.*|zero_|fill_|resize_|as_strided_?|view.*|_?unsafe_view"
    r"|reshape|select|slice|narrow|(un)?squeeze|transpose|t|permute|expand|detach|alias|contiguous"
    r"|clone|to|pad|constant_pad_nd|resolve_conj|is_same_size)$"
)
# The profiler's nested ranges around compiled code, whose own loops it cannot see.
WRAPS_COMPILED = re.compile(r"Compiled|TorchDynamo|AOTDispatcher|[Pp]regraph")

# A name, with the seconds of each of its calls in one sample.
Calls = Dict[str, List[float]]


def is_conversion(event: Any) -> bool:
    """Whether a copy changes a layout. Other copies join tensors, pad them or change their type."""
    parent = event.cpu_parent
    while parent and parent.name in ("aten::clone", "aten::_to_copy", "aten::to"):
        parent = parent.cpu_parent
    return bool(parent and LAYS_OUT.search(parent.name))


def add_operators(event: Any, calls: Calls, is_own_code: bool) -> Calls:
    """Every operator beneath the event, each without the operators that it called."""
    for child in event.cpu_children:
        seconds = child.self_cpu_time_total / 1e6
        if WRAPS_COMPILED.search(child.name):
            calls.setdefault("compiled code and its wrappers", [0])[0] += seconds
        elif is_own_code and child.name == "aten::copy_" and not is_conversion(child):
            calls.setdefault(PLAIN_COPY, []).append(seconds)
        else:
            calls.setdefault(child.name, []).append(seconds)
        add_operators(child, calls, is_own_code)
    return calls


def logged_kernels(log: bytes) -> Calls:
    calls: Calls = {}
    for kind, kernel, milliseconds in LOG_LINE.findall(log):
        calls.setdefault(f"{kind.decode()} {kernel.decode()}", []).append(float(milliseconds) / 1e3)
    return calls


def summarise(samples: list[Calls], operations: int) -> list[dict[str, Any]]:
    """Each name's calls and seconds in one operation, as medians over the samples."""
    return [
        {
            "name": name,
            "role": "conversion" if CONVERTS.search(name) else "compute",
            "calls": math.ceil(
                median_low(len(each.get(name, [])) for each in samples) / operations
            ),
            "seconds": median(math.fsum(each.get(name, [])) for each in samples) / operations,
        }
        for name in (samples[-1] if samples else ())
    ]


def list_kernels(
    marks: list[Any], logs: list[bytes | None], operations: int, is_own_code: bool
) -> list[dict[str, Any]]:
    """Lists the slowest first. Each sample has a profiler's range, and oneDNN's log or None."""
    unlogged = [mark for mark, log in zip(marks, logs) if log is None]
    samples = []
    for mark in unlogged or marks:
        in_python = {PYTHON_ITSELF: [mark.self_cpu_time_total / 1e6]} if is_own_code else {}
        samples.append(add_operators(mark, in_python, is_own_code))
    operators = summarise(samples, operations)
    kernels = summarise([logged_kernels(log) for log in logs if log is not None], operations)
    # The kernels' time is taken out of the operators that called them, so that it counts once.
    callers = [each for each in operators if kernels and CALLS_ONEDNN.search(each["name"])]
    beneath, around = (math.fsum(each["seconds"] for each in these) for these in (kernels, callers))
    for caller in callers:
        caller["seconds"] *= max(1 - beneath / around, 0) if around else 0
    for operator in operators:
        if operator in callers or DOES_NO_WORK.search(operator["name"]):
            operator["role"] = "other"
    return sorted(kernels + operators, key=lambda kernel: -kernel["seconds"])
