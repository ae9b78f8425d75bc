#!/usr/bin/env bash
# The PyTorch worker's timers, on the stand-in for torch.cuda.
# shellcheck source=tests/gpu/harness.sh
. "$SOURCE_DIR/tests/gpu/harness.sh"
# shellcheck source=tests/support/warm_python.sh
. "$SOURCE_DIR/tests/support/warm_python.sh"
REAL_WORKER=$TORCH_WORKER
TORCH_WORKER=${TORCH_WORKER/"$REAL_PYTHON"/"$CONVEXP_PYTHON"}
BACKEND=torch

# On the H200, events read 44.1 us for this layer, the gate 8.9 and CUPTI 6.46.
test_each_timer_sees_its_own_part() {
    once "timer = event, gated, kernel, profiler" "ops_per_iter = 1, 20"
    on_gpu "h200=1 noise=0"
    equal "$(jq -r '[.points[].median.value * 1e6 | round] | join(" ")' out)" "45 30 9 8 6 6 6 6"
    holds '.points[0] | (.dispatch.value * 1e6 | round) == 29 and (.kernels[0].name | startswith("sm80_xmma_fprop"))'
    # The events and the gate share a process, and each tracer has its own.
    equal "$(sqlite3 run/run.db "SELECT sum(fresh = 'yes') FROM visits")" 3
}

# Taking the 71 us of dispatch from the 82 would leave the GPU 11.
# shellcheck disable=SC2016
test_the_devices_part_is_the_kernels_and_not_what_dispatch_leaves() {
    small "dtype = f16" "layout = nhwc, nchw" "replicates = 2" "rounds = 1" "warmup = 3" "iterations = 25"
    on_gpu "h200=1 noise=0"
    holds '.comparisons[0].split | [.seconds, .dispatch, .device, .host] | map(. * 1e6) as $us |
        all([$us, [82.4, 70.9, 24.0, 58.4]] | transpose[]; .[0] - .[1] | fabs < 0.5)'
}

test_a_gated_refresh_has_more_dispatch_at_no_cost() {
    small "input = 32x2x6x6" "timer = gated" "refresh = 5" "replicates = 3" "rounds = 1" "warmup = 3" "iterations = 101"
    on_gpu "h200=1 noise=0 cold_host=0.9333"
    holds '.refresh_costs[0] | .verdict == "same" and (.seconds.value | fabs) < 0.5e-6 and
        (.split | (.dispatch * 1e6 | round) == 14 and .host == 0)'
    holds '.refresh_costs[0].text | endswith("The host spends 14.0 us more inside the call, which this timer leaves out.")'
}

test_a_refresh_does_not_double_a_graphs_time() {
    once "timer = graph" "refresh = never, 1"
    on_gpu "h200=1 noise=0"
    holds '.comparisons[0].ratio.value | . > 0.99 and . < 1.01'
}

test_the_gate_cannot_deadlock() {
    local chain=()
    for _ in $(seq 30); do chain+=("[then]" "filters = 4" "kernel = 1"); done
    once "timer = gated" "[case waits]" "[case long]" "${chain[@]}"
    on_standin 1 "blocking=1" verify e.exp
    holds '[.points[].status] == ["failed", "unsupported"] and (.points[0].reason | test("the gate gave up"))'
}

test_the_gates_source_assembles() {
    needs_program ptxas
    needs_torch
    PYTHONPATH=$BUILD_DIR/python "$REAL_PYTHON" -c 'from convexp_worker.pytorch import driver; print(driver.GATE_SOURCE.decode())' >gate.ptx
    ptxas -arch=sm_75 gate.ptx -o gate.cubin && ptxas -arch=sm_90 gate.ptx -o gate.cubin
}

test_a_lost_record_fails_the_point() {
    once "dtype = f16" "timer = kernel"
    on_standin 1 "h200=1 lose=7" e.exp --no-plots
    holds '.points[0] | .status == "failed" and (.reason | test("were lost"))'
}

# Such a PyTorch loads a CUPTI of its own, which may crash where there is no driver.
torch_is_for_cuda() {
    needs_torch
    ! grep -q '^cuda.* = None' "$("$REAL_PYTHON" -c 'import importlib.util as u; print(u.find_spec("torch").origin)' | xargs -d '\n' dirname)/version.py"
}

# A machine may have NVIDIA's own in every program's reach, which then has no device to trace.
test_without_cupti_the_kernels_are_unknown_and_the_run_says_so() {
    TORCH_WORKER=$REAL_WORKER
    if torch_is_for_cuda; then
        cc -shared -x c /dev/null -o libcupti-empty.so
        TORCH_WORKER="torch=LD_PRELOAD='$PWD/libcupti-empty.so' ${REAL_WORKER#torch=}"
    fi
    once
    CUDA_VISIBLE_DEVICES=-1 on_gpu "no_cupti=1"
    holds '.points[0] | .status == "ok" and .kernels == null'
    holds 'any(.warnings[]; test("^the kernels under torch are unknown: .*(CUPTI|were lost)"))'
    holds 'any(.warnings[]; test("^NVML does not answer"))'
}

# With any device hidden, NVIDIA's own library can only refuse. That shows that it was found.
test_cupti_is_found_beside_the_cuda_runtime() {
    local runtime
    needs_cudnn
    ! torch_is_for_cuda || skip "this PyTorch brings its own CUPTI"
    runtime=$(ldd "$BUILD_DIR/convexp-spin-check" | awk '/libcudart/ { print $3 }')
    ls "${runtime%/*}"/libcupti.so.* >/dev/null 2>&1 || skip "this toolkit keeps no CUPTI there"
    once "timer = kernel"
    TORCH_WORKER="torch=CUDA_VISIBLE_DEVICES=-1 LD_PRELOAD='$runtime' ${REAL_WORKER#torch=}" on_standin 1 "no_cupti=1" verify e.exp
    holds '.points[0].reason | test("CUPTI refuses to trace|were lost")'
}

test_a_device_in_exclusive_mode_gets_a_hint() {
    once
    on_standin 1 "taken=1" verify e.exp
    holds '.points[0].reason | test("exclusive mode")'
}

test_the_plain_script_tells_the_host_from_the_gpu() {
    needs_torch
    cat >script.py <<'PYTHON'
import sys, time, torch
sys.path += [f"{sys.argv[1]}/bench", f"{sys.argv[1]}/tests/standin"]
import refresh_check
from torch_cuda import Event, before, machine
machine.load_shared(sys.argv[2])
torch.cuda.Event, torch.cuda.synchronize, time.perf_counter_ns = Event, machine.synchronize, lambda: machine.host_ns
torch.cuda._sleep = lambda cycles: machine.occupy(machine.host_ns, cycles / 2)
torch.nn.functional.conv2d = lambda x, *rest: machine.convolve(x)
before(refresh_check, "new_operands", lambda *_: machine.do_other_work())
refresh_check.INPUT = (32, 3, 4, 4)
refresh_check.print_table("cpu")
PYTHON
    STANDIN="h200=1 noise=0 evicts=3000" "$CONVEXP_PYTHON" script.py "$SOURCE_DIR" "$BUILD_DIR" >out
    equal "$(awk 'NR > 1 { printf "%.0f %.0f, ", $(NF - 1) + 0.3, $NF + 0.3 }' out)" "0 0, 18 15, 3 15, 18 15, 18 15, "
}

run_tests
