#!/usr/bin/env bash
# What is particular to the PyTorch worker. tests/conformance has what all workers share, and
# tests/python what needs neither the supervisor nor another process.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/warm_python.sh
. "$SOURCE_DIR/tests/support/warm_python.sh"

verify() {
    needs_torch
    exits 0 convexp verify e.exp --json --set backend=torch --set device=cpu "$@"
}

# with_startup CODE has each worker started for real, by a Python that runs the code first.
with_startup() {
    use_real_processes
    mkdir -p startup && printf '%s\n' "$@" >startup/sitecustomize.py
    export PYTHONPATH=$PWD/startup
}

test_without_python_or_pytorch_its_points_are_unsupported_with_the_cure() {
    needs_no_sanitizer
    needs_onednn
    small "backend = torch, onednn" "replicates = 1" "rounds = 1"
    CONVEXP_PYTHON=absent exits 0 convexp e.exp --json --no-plots
    holds '[.points[].status] == ["unsupported", "ok"] and (.points[0].reason | test("pip install torch"))'
    needs_program python3
    with_startup 'import sys; sys.modules["torch"] = None'
    CONVEXP_PYTHON='' exits 0 convexp e.exp --json --no-plots
    holds '.points[0] | .status == "unsupported" and (.reason | test("python3 -m pip install torch"))'
}

test_python3_comes_from_the_path() {
    needs_torch
    mkdir "my env"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ntouch used; exec %q "$@"\n' "$(command -v "$CONVEXP_PYTHON")" >"my env/python3"
    chmod +x "my env/python3"
    small "backend = torch"
    CONVEXP_PYTHON='' PATH="$PWD/my env:$PATH" exits 0 convexp verify e.exp
    [ -f used ]
}

test_the_allocated_output_is_recorded_and_said_beside_the_comparison() {
    needs_torch
    needs_onednn
    small "backend = onednn, torch" "device = cpu" "replicates = 2" "rounds = 1"
    exits 0 convexp e.exp -o run --no-plots
    has out "* torch allocates its output in every call, and onednn here does not"
    exits 0 convexp report run --json
    holds '[.points[].output] == ["reuse", "allocate"] and (.comparisons[0].note | test("allocates"))'
    holds '.machine | (.torch | test("^PyTorch [12]")) and (.["torch.onednn"] | test("^[23][.]")) and
        (.["torch.blas"] | test("^MKL [0-9]|blas|blis"))'
    holds '.points[1] | (.kernels | length) > 1 and (.libraries | length == 1 and all(.[]; .library | test("^(PyTorch|oneDNN)$")) and .[0].version != null)'
    exits 0 convexp e.exp --json --no-plots --set output=allocate --set replicates=1
    holds '.comparisons[0] | .note == null'
}

test_a_key_that_it_cannot_carry_out_is_unsupported() {
    small "[case plain]" "[case reuse]" "output = reuse" "[case any]" "layout = any" "[case setup]" "setup = each" \
        "[case isa]" "isa = avx2" "[case event]" "timer = event, gated, kernel" "[case limit]" "workspace_limit = 1MiB" \
        "[case remembered]" "algorithm = remembered" "[case 1D]" "input = 1x2x9" "layout = nhwc"
    verify
    holds '.points[0].status == "ok" and all(.points[1:][]; .status == "unsupported" and (.reason | length) > 20)'
    small "dtype = f32, f16, bf16" "grad = no, yes" "allocator = system, pool" \
        "direction = forward, backward_data, backward_weights, training"
    verify
    holds 'all(.points[]; .status == "ok" or (.status == "unsupported" and .axes.dtype != "f32"))'
}

# As each worker ends, it says how many threads it has, and how many of those are pinned.
# Templates and the processes that fork them end in this way too, but they have no session.
test_threads_and_pinning_are_set_not_inherited_and_ftz_reaches_every_thread() {
    with_startup 'import gc, os, sys' 'leave = os._exit' 'def report(status):' \
        '    if not any(type(kept).__name__ == "Session" for kept in gc.get_objects()): leave(status)' \
        '    masks = {tuple(os.sched_getaffinity(int(task))) for task in os.listdir("/proc/self/task")}' \
        '    print("seen", sys.modules["torch"].get_num_threads(), sum(len(mask) == 1 for mask in masks), flush=True)' \
        '    leave(status)' 'os._exit = report'
    small "input = 8x2x6x6" "weights = subnormal" "data = ones" "[case two]" "threads = 2" "ftz = no, yes" \
        "[case one]" "[case unpinned]" "threads = 3" "pin = no"
    OMP_NUM_THREADS=2 MKL_NUM_THREADS=2 verify --save tensors
    equal "$(awk '/^seen/ { print $2 }' err | xargs)" "2 2 1 3"
    equal "$(tail -c +129 tensors/1-output.npy | tr -d '\0\200' | wc -c)" 0
    [ "$(tail -c +129 tensors/0-output.npy | tr -d '\0\200' | wc -c)" -gt 500 ]
    [[ $(lscpu -p=core | grep -v '^#' | sort -u | wc -l) -gt 1 && $(nproc) = "$(nproc --all)" ]] || skip "pinning needs two cores"
    equal "$(awk '/^seen/ { print $3 }' err | xargs)" "2 2 1 0"
}

# Each process that runs a convolution notes its number and two addresses, and each import its own.
# The arguments are more lines of Python.
with_addresses_noted() {
    with_startup 'import ctypes, os, sys, torch' 'print("imported", file=open("imports", "a"))' \
        'real, seen = torch.nn.functional.conv2d, set()' 'def conv2d(*arguments):' \
        '    if os.getpid() not in seen:' '        seen.add(os.getpid())' \
        '        print(os.getpid(), arguments[0].data_ptr(), torch.empty(1 << 20).data_ptr(), file=open("addresses", "a"))' \
        '    return real(*arguments)' 'torch.nn.functional.conv2d = conv2d' "$@"
}

test_it_is_imported_once_and_each_replicate_is_a_new_process_at_other_addresses() {
    local column pid
    needs_torch
    with_addresses_noted 'real_grad = torch.autograd.grad' 'def grad(*arguments):' '    before = len(sys.modules)' \
        '    found = real_grad(*arguments)' '    print(len(sys.modules) - before, file=open("for_gradients", "a"))' \
        '    return found' 'torch.autograd.grad = grad'
    small "backend = torch" "device = cpu" "direction = training" "input = 1x2x64x64" "filters = 4, 8" "replicates = 6" "rounds = 1"
    exits 0 convexp e.exp -o run --json --no-plots
    holds 'all(.points[]; .status == "ok" and .replicates == 6)'
    equal "$(wc -l <imports)" 1
    # The template has also loaded the modules that a first gradient needs.
    [ "$(sort -n for_gradients | tail -n 1)" -lt 10 ]
    for column in 1 2 3; do
        [ "$(cut -d' ' -f"$column" addresses | sort -u | wc -l)" -ge 4 ] || fail "column $column repeats:" "$(cat addresses)"
    done
    while read -r pid _; do
        [ ! -e "/proc/$pid" ] || fail "process $pid is left"
    done <addresses
}

# It must see a process as a user's script would begin it.
test_a_study_of_first_calls_does_not_fork() {
    needs_torch
    use_one_real_process
    small "backend = torch" "device = cpu" "warmup = 0" "iterations = 1" "replicates = 2" "rounds = 1"
    exits 0 convexp e.exp --json --no-plots
    [ "$(wc -l <starts)" -ge 3 ]
}

test_a_fork_that_crashes_costs_only_its_point_and_a_warning_is_shown_once() {
    needs_torch
    with_startup 'import os, torch, warnings' 'real = torch.nn.functional.conv2d' 'def conv2d(*arguments):' \
        '    warnings.warn("mind the gap (Triggered internally at a.cpp:1.)")' \
        '    return os.abort() if len(arguments[1]) == 8 else real(*arguments)' 'torch.nn.functional.conv2d = conv2d'
    small "backend = torch" "device = cpu" "filters = 4, 8, 12" "replicates = 3" "rounds = 1"
    exits 1 convexp e.exp --json --no-plots
    holds '[.points[].status] == ["ok", "failed", "ok"] and .points[2].replicates == 3 and (.points[1].reason | test("signal|Abort"))'
    equal "$(grep "mind the gap" err)" "warning: PyTorch warns: mind the gap"
    holds '[.warnings[] | select(test("PyTorch|gap"))] == ["PyTorch warns: mind the gap"]'
}

test_where_forks_do_not_work_each_replicate_starts_anew() {
    needs_torch
    with_startup 'import os, torch' 'first, real = os.getpid(), torch.set_num_threads' \
        'torch.set_num_threads = lambda count: real(count) if os.getpid() == first else os._exit(9)'
    use_one_real_process
    small "backend = torch" "device = cpu" "replicates = 2" "rounds = 1"
    exits 0 convexp e.exp --json --no-plots
    holds '.points[0].replicates == 2 and ([.warnings[] | select(test("could not be forked"))] | length == 1)'
}

test_no_template_outlives_a_killed_run() {
    needs_torch
    with_addresses_noted
    small "backend = torch" "device = cpu" "replicates = 1000" "rounds = 1"
    MARK=$PWD convexp e.exp --no-plots >/dev/null 2>&1 &
    eventually awk 'END { exit NR < 3 }' addresses
    kill -KILL $!
    eventually sh -c "! grep -qsxz 'MARK=$PWD' /proc/[0-9]*/environ"
}

test_a_policy_for_the_algorithm_becomes_points_that_name_their_path() {
    small "input = 2x16x40x40" "direction = training" "algorithm = each, search"
    verify
    holds '[.points[] | [.axes.algorithm, .implementation]] == [["default", "oneDNN"], ["native", "native:Slow2d"], ["search", "oneDNN"]]'
}

test_the_profiler_times_each_sample() {
    needs_torch
    small "backend = torch" "device = cpu" "timer = host, profiler" "iterations = 4" "ops_per_iter = 2" "refresh = 2" \
        "replicates = 2" "rounds = 1"
    exits 0 convexp e.exp --json --no-plots
    holds 'all(.points[]; .status == "ok" and .samples == 8 and .min > 0) and (.comparisons | length) == 1'
}

# Dynamo gives up on a function after 8 compilations; here it would after 1.
test_compilation_is_setup_and_never_gives_way_to_eager() {
    needs_real_compiler
    needs_torch
    needs_program g++
    "$REAL_PYTHON" -c 'import torch; torch.compile' 2>/dev/null || skip "this PyTorch has no torch.compile"
    with_startup 'import sys, time, torch._dynamo, torch._inductor.compile_fx as inductor' \
        'torch._dynamo.config.cache_size_limit = torch._dynamo.config.accumulated_cache_size_limit = 1' \
        'real, clock, skipped = inductor.compile_fx, time.perf_counter_ns, []' \
        'time.perf_counter_ns = lambda: clock() + sum(skipped)' \
        'inductor.compile_fx = lambda *a, **k: (skipped.append(10**13), print("compiling"), real(*a, **k))[2]'
    small "backend = torch" "device = cpu" "mode = compile" "refresh = 2" "iterations = 4" "warmup = 1" "isolate = no" \
        "replicates = 1" "rounds = 2" "[case one]" "[case two]" "filters = 8" "[case gradient]" "direction = backward_data" \
        "[case training]" "direction = training" "[then]" "transposed = yes" "filters = 2" "kernel = 2" "bias = yes"
    # Inductor would otherwise build and run a program for each set of vector instructions.
    TORCHINDUCTOR_VEC_ISA_OK=0 exits 0 convexp e.exp -o run --json --no-plots
    # On that clock a compilation takes 10,000 s.
    holds 'all(.points[]; .status == "ok" and .max_error < 1e-4 and .setup > 1e4 and .max < 1e3 and
        (.implementation | startswith("compiled ")))'
    # Nor is it in the warmup of any of the 8 visits.
    equal "$(sqlite3 run/run.db 'SELECT count(*) FROM visits WHERE first_execution < 1e3')" 8
}

run_tests
