"""Reads the GPU's own events from a trace of PyTorch's profiler, and assigns them to samples.

The profiler's totals for a marked range will not do. They count a kernel twice where an overhead
event claims it too, miss what autograd launches from its own thread, and take a lost record for 0.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

from ..errors import Failed

DEVICE_KINDS = ("kernel", "gpu_memcpy", "gpu_memset")
LAUNCH_KINDS = ("cuda_runtime", "cuda_driver")


def launched_within(events: list[dict[str, Any]], mark: str) -> list[list[float]]:
    """For each range with that name, the microseconds of every device event launched within it."""
    marks = sorted(
        (event["ts"], event["ts"] + event["dur"])
        for event in events
        if event.get("name") == mark and event.get("cat") != "gpu_user_annotation"
    )
    starts = [start for start, _ in marks]
    launched_at = {
        event["args"]["correlation"]: event["ts"]
        for event in events
        if event.get("cat") in LAUNCH_KINDS
    }
    samples: list[list[float]] = [[] for _ in marks]
    for event in events:
        if event.get("cat") in DEVICE_KINDS and event["args"]["correlation"] in launched_at:
            at = launched_at[event["args"]["correlation"]]
            sample = bisect_right(starts, at) - 1
            if sample >= 0 and at <= marks[sample][1]:
                samples[sample].append(event["dur"])
    return samples


def sum_samples(events: list[dict[str, Any]], mark: str, warmed_up: bool) -> list[float]:
    """All must have as many events, except a first call, in which a library may try kernels out."""
    samples = launched_within(events, mark)
    for index, sample in enumerate(samples):
        surplus = len(sample) - len(samples[-1])
        if not sample or surplus < 0 or (surplus > 0 and (index > 0 or warmed_up)):
            raise Failed(
                f"the profiler lost records of the kernels: sample {index} has {len(sample)}, "
                f"and the last {len(samples[-1])}"
            )
    return [sum(sample) for sample in samples]
