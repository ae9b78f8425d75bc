"""Layers: which code PyTorch runs for them, under which switches, and the check of its results."""

import os
import re
import warnings

import pytest
import torch
from convexp_worker.layers import compiled

needs_compile = pytest.mark.skipif(not hasattr(torch, "compile"), reason="no torch.compile")
# Large enough for PyTorch to choose oneDNN.
LARGE = {"input": [2, 16, 40, 40]}


@pytest.fixture
def visit_logged(worker, capfd):
    """Also returns the kind and direction of each convolution in oneDNN's own log."""

    def visit(layer, **keys):
        with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
            reply = worker.visit(layers=[layer], **keys)
        log = capfd.readouterr().out
        return reply["implementation"], re.findall(r"exec,cpu,(\w*convolution),[^,]*,(\w+)", log)

    return visit


@pytest.fixture
def wrap_conv2d(monkeypatch):
    """`wrapper` is called in its place, with the real function before the arguments."""
    real = torch.nn.functional.conv2d
    return lambda wrapper: monkeypatch.setattr(
        torch.nn.functional, "conv2d", lambda *arguments: wrapper(real, *arguments)
    )


@pytest.mark.parametrize("direction", ["forward", "backward_data", "backward_weights"])
def test_onednn_is_named_where_it_runs(visit_logged, direction):
    named, ran = visit_logged({**LARGE, "algorithm": "benchmark"}, direction=direction)
    assert named == "oneDNN"
    assert [(kind, way.startswith(direction)) for kind, way in ran] == [("convolution", True)]


@pytest.mark.parametrize(
    "layer, name",
    [
        ({}, "native:Slow2d"),
        ({**LARGE, "algorithm": "native"}, "native:Slow2d"),
        ({"algorithm": "native", "groups": 2}, "native:Slow2d (a call for each group)"),
        ({"kernel": [1, 2], "padding_end": [0, 1]}, "pad + native:Slow2d"),
    ],
)
def test_pytorchs_own_code_is_named_where_onednn_does_not_run(visit_logged, layer, name):
    assert visit_logged(layer) == (name, [])


def test_a_transposed_layer_names_its_path(visit_logged):
    named, ran = visit_logged({**LARGE, "transposed": True})
    assert named == ("oneDNN" if "deconvolution" in dict(ran) else "native:SlowTranspose2d")


@pytest.mark.parametrize("algorithm", ["default", "benchmark", "native"])
def test_one_algorithm_governs_all_of_training(visit_logged, algorithm):
    named, ran = visit_logged({**LARGE, "algorithm": algorithm}, direction="training")
    passes = ["backward_data", "backward_weights", "forward_training"]
    expected = ("native:Slow2d", []) if algorithm == "native" else ("oneDNN", passes)
    assert (named, sorted(way for _, way in ran)) == expected


def test_the_algorithms_for_each_policy(worker):
    def ask(policy, status="ok"):
        return worker.ask(worker.request("algorithms", algorithm=policy), status)

    assert ask("each")["algorithms"] == ["default", "native"]
    assert ask("search")["algorithms"] == ["benchmark"]
    assert "use algorithm = search" in ask("remembered", "unsupported")["reason"]


def test_its_kernels_are_those_of_onednn_and_its_own_operators(worker, capfd):
    def trace(algorithm):
        layers = [{**LARGE, "algorithm": algorithm}]
        reply = worker.visit(layers=layers, refresh=1, iterations=4, visit={"trace": True})
        return [(each["role"], each["name"].split()[0], each["calls"]) for each in reply["kernels"]]

    default, native = trace("default"), trace("native")
    assert [each[1:] for each in default if each[0] == "compute"] == [("convolution", 1)]
    assert {("conversion", "reorder"), ("other", "aten::mkldnn_convolution")} <= {
        each[:2] for each in default
    }
    assert [each[1] for each in native if each[0] == "compute"] == ["aten::_slow_conv2d_forward"]
    assert "_verbose" not in "".join(capfd.readouterr())


def test_switches_and_layout_are_set_and_not_inherited(worker, wrap_conv2d):
    seen, cudnn = [], torch.backends.cudnn

    def spy(real, x, weights, *rest):
        switches = cudnn.allow_tf32, cudnn.deterministic, cudnn.benchmark, cudnn.enabled
        seen.append((*switches, x.is_contiguous(), weights.requires_grad))
        return real(x, weights, *rest)

    wrap_conv2d(spy)
    everything = {"tf32": True, "deterministic": True, "layout": "nhwc", "grad": True}
    worker.visit(layers=[{"algorithm": "benchmark"}], **everything)
    worker.visit()
    worker.visit(layers=[{"algorithm": "native"}])
    assert seen == [
        (True, True, True, True, False, True),
        (False, False, False, True, True, False),
        (False, False, False, False, True, False),
    ]


def test_a_wrong_result_fails_the_point(worker, wrap_conv2d):
    wrap_conv2d(lambda real, *arguments: real(*arguments) * 1.01)
    assert "wrong result" in worker.visit("failed")["reason"]


def test_a_result_of_the_wrong_shape_fails_the_point(worker, wrap_conv2d):
    wrap_conv2d(lambda real, *arguments: real(*arguments)[0])
    assert "the output has the shape" in worker.visit("failed")["reason"]


def test_an_error_while_the_check_reads_a_tensor_is_the_reason(worker, wrap_conv2d):
    wrap_conv2d(lambda real, *arguments: real(*arguments).to("meta"))
    assert "meta tensor" in worker.visit(None)["reason"]


@pytest.mark.parametrize(
    "position, name", list(enumerate(["2.weights", "2.bias", "input", "weights", "bias"]))
)
def test_any_wrong_gradient_of_a_chain_fails_the_point(worker, monkeypatch, position, name):
    real = torch.autograd.grad

    def grad(*arguments):
        found = list(real(*arguments))
        # Only the timed call asks for five gradients.
        if len(found) == 5:
            found[position] *= 1.01
        return found

    monkeypatch.setattr(torch.autograd, "grad", grad)
    second = {"input": [1, 4, 4, 4], "transposed": True, "filters": 3, "kernel": [2, 2]}
    layers = [{"bias": True}, {**second, "bias": True}]
    reply = worker.visit("failed", layers=layers, direction="training")
    assert f"of the {name}_gradient is" in reply["reason"]


@pytest.mark.parametrize(
    "error, status",
    [
        (RuntimeError("'conv' not implemented for 'Half'"), "unsupported"),
        (NotImplementedError("no"), "unsupported"),
        (RuntimeError("something\n else"), "failed"),
    ],
)
def test_pytorchs_refusals_are_told_from_its_failures(worker, wrap_conv2d, error, status):
    def fail(*_):
        raise error

    wrap_conv2d(fail)
    said = f"PyTorch raised {type(error).__name__}: {' '.join(str(error).split())}"
    assert worker.visit(status)["reason"] == said


def test_pytorchs_warning_is_kept_once_and_without_its_place(worker, wrap_conv2d):
    text = "mind the gap (Triggered internally at a.cpp:1.)"
    wrap_conv2d(lambda real, *arguments: warnings.warn(text) or real(*arguments))
    warnings.simplefilter("always", UserWarning)
    worker.visit(iterations=3)
    assert worker.warnings == ["PyTorch warns: mind the gap"]


def test_compile_that_is_turned_off_or_absent_is_unsupported(worker, monkeypatch):
    monkeypatch.setenv("TORCHDYNAMO_DISABLE", "1")
    reason = worker.visit("unsupported", mode="compile")["reason"]
    assert ("compiled nothing" if hasattr(torch, "compile") else "has no mode = compile") in reason
    worker.visit()


@needs_compile
def test_code_compiled_for_some_threads_and_switches_is_not_used_for_others(start, monkeypatch):
    caches, real = [], torch.compile

    def note_cache(graph, _):
        caches.append(os.environ["TORCHINDUCTOR_CACHE_DIR"])
        return graph

    monkeypatch.setattr(torch, "compile", lambda *a, **k: real(*a, **k, backend=note_cache))
    for threads in (1, 2):
        # Another number of threads has another process.
        compiled.compile_operation.cache_clear()
        worker = start(threads=threads)
        for deterministic in (False, True, False):
            reply = worker.visit(mode="compile", deterministic=deterministic)
            assert reply["implementation"].startswith("compiled ")
    assert len(caches) == len(set(caches)) == 4
