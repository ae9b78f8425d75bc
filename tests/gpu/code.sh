#!/usr/bin/env bash
# The user's own code, on the stand-in for torch.cuda. Only conv2d launches anything there.
# shellcheck source=tests/gpu/harness.sh
. "$SOURCE_DIR/tests/gpu/harness.sh"
# shellcheck source=tests/support/warm_python.sh
. "$SOURCE_DIR/tests/support/warm_python.sh"
TORCH_WORKER=${TORCH_WORKER/"$REAL_PYTHON"/"$CONVEXP_PYTHON"}
BACKEND=torch

cases() {
    cat >m.py <<'PYTHON'
import torch
from torch import nn
def case_one(): return nn.Sequential(nn.Conv2d(2, 2, 1)), (torch.randn(1, 2, 4, 4),)
def case_two(): return nn.Sequential(nn.Conv2d(2, 2, 1), nn.Conv2d(2, 2, 1)), (torch.randn(1, 2, 4, 4),)
def case_host(): return torch.relu, (torch.ones(3),)
PYTHON
    experiment "replicates = 2" "rounds = 1" "warmup = 2" "iterations = 4" "grad = no" "$@"
}

test_every_timer_sees_the_devices_work() {
    cases "call = one, two" "timer = host, event, gated, graph, kernel, profiler"
    on_gpu "" --code m.py
    equal "$(microseconds median)" "4 4 4 4 4 4 8 8 8 8 8 8"
    holds '.points[6] | .device == "gpu:0" and .kernels[0].calls == 2'
}

test_a_case_is_timed_where_it_runs() {
    cases "call = one, host"
    on_gpu "" --code m.py
    holds '[.points[].device] == ["gpu:0", "cpu"] and .points[1].dispatch == null'
    has err "case_host runs on the CPU, as it is written"
    on_gpu "" --code m.py --set device=gpu
    holds '.points[1] | .status == "unsupported" and (.reason | test("runs on cpu, and not on gpu:0"))'
}

test_peak_memory_is_what_pytorch_has_allocated() {
    # A result has 128 bytes, and the second layer's is made while the first one's still lives.
    cases "call = one, two"
    on_gpu "" --code m.py
    holds '[.points[].peak_memory.value] == [128, 256] and (.comparisons[0].memory_ratio.value | near(2))'
    # These share a process, in which the larger must not count for the smaller.
    once "batch = 4, 1" "order = sequential"
    on_gpu ""
    holds '[.points[].peak_memory.value] == [1024, 256]'
}

test_a_kernel_that_runs_more_often_is_work() {
    cases "call = one, two" "budget = 1s"
    on_standin 0 "" explain e.exp --code m.py -o run --no-plots
    holds '.explanations[0] | .cause == "work" and (.text | test("runs convolve 2 times, and the faster 1"))'
}

run_tests
