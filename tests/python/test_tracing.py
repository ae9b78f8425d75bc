"""Reading the profiler's events and oneDNN's log."""

import gzip
import json
import sys
from types import SimpleNamespace

import pytest
import torch
from convexp_worker.errors import Failed
from convexp_worker.tracing import cpu_kernels, gpu_events


@pytest.fixture
def events(source_folder):
    """From a real GPU. It has overhead events, and autograd's thread launches its gradients."""
    with gzip.open(source_folder / "tests/standin/h200/profiler_trace.json.gz") as file:
        events = json.load(file)["traceEvents"]
    whole = next(event for event in events if event.get("cat") == "Trace")
    return [
        *events,
        {"name": "m", "cat": "user_annotation", "ts": whole["ts"], "dur": whole["dur"]},
    ]


def later(event):
    args = event.get("args", {})
    link = {"args": {"correlation": -args["correlation"]}} if "correlation" in args else {}
    return {**event, "ts": event["ts"] + 1e6, **link}


def test_a_sample_is_the_sum_of_the_devices_own_events(events):
    total = sum(event["dur"] for event in events if event.get("cat") in ("kernel", "gpu_memset"))
    assert total > 0
    assert gpu_events.sum_samples(events, "m", True) == pytest.approx([total])
    twice = [*events, *map(later, events)]
    assert gpu_events.sum_samples(twice, "m", True) == pytest.approx([total, total])


@pytest.mark.parametrize("lost, warmed_up", [(0, True), (-1, True), (0, False)])
def test_a_lost_record_fails_the_point(events, lost, warmed_up):
    twice = [*events, *map(later, events)]
    twice.remove([event for event in twice if event.get("cat") == "kernel"][lost])
    with pytest.raises(Failed, match="lost records"):
        gpu_events.sum_samples(twice, "m", warmed_up)


def test_a_first_call_may_launch_more(events):
    twice = [*events, *map(later, events)]
    kernel = [event for event in twice if event.get("cat") == "kernel"][-1]
    twice.remove(kernel)
    first, second = gpu_events.sum_samples(twice, "m", False)
    assert first - second == pytest.approx(kernel["dur"])


def operator(name, microseconds, *children):
    event = SimpleNamespace(
        name=name, self_cpu_time_total=microseconds, cpu_children=children, cpu_parent=None
    )
    for child in children:
        child.cpu_parent = event
    return event


LOGS = {
    "oneDNN 2": b"onednn_verbose,info,cpu,runtime:OpenMP,nthr:1\n"
    b"onednn_verbose,exec,cpu,reorder,jit:uni,undef,src_f32::blocked:abcd:f0,,,2x16x40x40,0.01\n"
    b"onednn_verbose,exec,cpu,convolution,jit:avx2,forward_training,src_f32,,alg,mb2_ic16oc4,0.06\n",
    "oneDNN 3": b"onednn_verbose,v1,primitive,create:cache_miss,cpu,reorder,jit:uni,undef,,,2x16,9\n"
    b"onednn_verbose,v1,primitive,exec,cpu,reorder,jit:uni,undef,src:f32,,,2x16x40x40,1e-2\n"
    b"onednn_verbose,v1,primitive,exec,cpu,convolution,jit:avx2,forward_training,,alg,mb2,0.06\n",
}


@pytest.mark.parametrize("version", LOGS)
def test_onednns_kernels_are_taken_out_of_the_operator_that_called_them(version):
    def sample(microseconds):
        return operator(
            "mark",
            9,
            operator("aten::conv2d", 2, operator("aten::mkldnn_convolution", microseconds)),
        )

    # Writing the log has lengthened the first.
    kernels = cpu_kernels.list_kernels([sample(900), sample(100)], [LOGS[version], None], 1, False)
    assert [(each["name"], each["role"], round(each["seconds"] * 1e6)) for each in kernels] == [
        ("convolution jit:avx2", "compute", 60),
        ("aten::mkldnn_convolution", "other", 30),
        ("reorder jit:uni", "conversion", 10),
        ("aten::conv2d", "other", 2),
    ]


def test_operators_are_medians_for_one_operation():
    marks = [operator("mark", 1, *[operator("aten::add", us)] * 4) for us in (5, 500, 6)]
    (kernel,) = cpu_kernels.list_kernels(marks, [None] * 3, 2, False)
    assert kernel == {
        "name": "aten::add",
        "role": "compute",
        "calls": 2,
        "seconds": pytest.approx(12e-6),
    }


def test_the_ranges_around_compiled_code_count_as_one():
    mark = operator(
        "mark", 1, operator("Torch-Compiled Region", 3, operator("CompiledFunction", 4))
    )
    (kernel,) = cpu_kernels.list_kernels([mark], [None], 1, False)
    assert (kernel["calls"], kernel["seconds"]) == (1, pytest.approx(7e-6))


def test_tracing_and_listing_layers_do_not_wait_for_the_compiler(start, monkeypatch):
    """Importing it takes seconds in each process. Here any such import fails."""
    for name in ("_dynamo", "_inductor"):
        monkeypatch.delitem(vars(torch), name, raising=False)
        monkeypatch.setitem(sys.modules, f"torch.{name}", None)
    worker = start("def case_a(): return nn.Conv1d(1, 1, 1), (torch.ones(1, 1, 2),)")
    assert worker.visit(case="a", visit={"trace": True})["kernels"]
    assert worker.list_layers()


def test_the_profiler_times_each_sample(worker):
    intervals = worker.visit(timer="profiler", iterations=4, ops_per_iter=2, refresh=2)[
        "intervals_ns"
    ]
    assert len(intervals) == 4 and min(intervals) > 0


def test_the_profiler_refuses_too_many_calls(start):
    reply = start().visit("unsupported", timer="profiler", iterations=1001, ops_per_iter=100)
    assert "at most 100,000 calls" in reply["reason"]


@pytest.mark.skipif(torch.__version__ < "2", reason="its own range holds an operator")
def test_the_profiler_fails_a_call_without_operators(start):
    reply = start("def case_a(): return int").visit("failed", case="a", timer="profiler")
    assert reply["reason"] == "the profiler recorded work in 0 of 1 samples"
