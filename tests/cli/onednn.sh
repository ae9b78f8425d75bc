#!/usr/bin/env bash
# Real convolutions on oneDNN. Outputs are checked; times never are.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

verify() {
    needs_onednn
    exits 0 convexp verify e.exp --json --set backend=onednn "$@"
}

all_correct() {
    verify
    holds 'all(.points[]; .status == "ok" and .max_error < 1e-4)'
}

# The primitives that the last process ran, from oneDNN's own log.
executed() {
    ONEDNN_VERBOSE=1 exits 0 convexp verify e.exp --set backend=onednn "$@"
    grep -oE 'exec,cpu,(convolution|reorder)' err | cut -d, -f3 | xargs
}

test_every_rank_direction_and_layout() {
    small "input = 2x4x9, 2x4x9x8, 2x4x7x6x5" "filters = 8" "groups = 1, 2, 4" "bias = no, yes" "padding = 1" \
        "direction = forward, backward_data, backward_weights, training" "layout = nchw, nhwc, any" "transposed = no, yes"
    all_correct
}

test_strides_dilation_and_unequal_padding() {
    small "input = 1x3x12x11" "kernel = 1, 2x3, 4" "stride = 1, 2x3" "dilation = 1, 2" "padding = 0, same, 2x0" \
        "direction = forward, backward_data, backward_weights"
    all_correct
}

# shellcheck disable=SC2016
test_timed_conversions() {
    small "input = 1x16x6x6" "filters = 16" "bias = yes" "layout = nhwc, any" "reorder = no, data, weights, all" \
        "direction = forward, backward_data, backward_weights, training" "transposed = no, yes"
    all_correct
    small "input = 1x16x6x6" "filters = 16" "layout = any"
    # With `all` the tensors are kept plain, so each conversion belongs to the operation.
    equal "$(executed --set reorder=all)" "reorder reorder convolution reorder"
    exits 0 convexp e.exp -o run --no-plots --set backend=onednn --set reorder=all --set replicates=1 --set rounds=1
    exits 0 convexp report run --json
    holds '.machine.onednn as $library | .points[0] | .libraries == [{library: "oneDNN", version: $library[7:], algorithm: .implementation, pass: null}] and
        (.kernels | group_by(.role) | map([.[0].role, (map(.calls) | add)])) == [["compute", 1], ["conversion", 3]]'
}

# shellcheck disable=SC2016
test_chains() {
    small "input = 1x6x12x12" "filters = 6" "groups = 6" "stride = 2" "bias = yes" "layout = nchw, nhwc, any" \
        "reorder = no, all" "output = reuse, allocate" "algorithm = heuristic, search" "direction = forward, training" \
        "[then]" "filters = 16" "kernel = 1" "[then]" 'filters = $channels / 2' "kernel = 3x1"
    all_correct
    holds '.points[0].output_shape == [1, 8, 3, 5]'
}

test_every_protocol_leaves_a_correct_output() {
    needs_onednn
    small "backend = onednn" "refresh = 2" "refresh_mode = allocate, fill, rewrite, rotate, decoy, pause" "allocator = pool, system" \
        "output = reuse, allocate" "setup = once, each" "layout = any" "flush = data" "iterations = 3" "warmup = 1" \
        "replicates = 2" "rounds = 1"
    exits 0 convexp e.exp --json --no-plots
    holds '(.points | length) == 48 and all(.points[]; .status == "ok" and .samples == 6 and .min > 0)'
}

test_every_kind_of_data() {
    small "data = normal, uniform, zeros, ones, imagenet, subnormal" "weights = xavier, ones, subnormal" "ftz = no, yes"
    verify
    holds 'all(.points[]; .status == "ok")'
}

test_ftz_reaches_every_thread() {
    small "input = 8x2x6x6" "weights = subnormal" "data = ones" "threads = 2" "ftz = no, yes"
    verify --save tensors
    equal "$(tail -c +129 tensors/1-output.npy | tr -d '\0\200' | wc -c)" 0
    [ "$(tail -c +129 tensors/0-output.npy | tr -d '\0\200' | wc -c)" -gt 500 ]
}

test_threads_reach_the_library() {
    needs_onednn
    small "threads = 3"
    OMP_NUM_THREADS=1 executed >/dev/null
    has err "nthr:3"
}

test_pinning() {
    needs_onednn
    [ "$(nproc)" -gt 1 ] || skip "one CPU"
    small "backend = w" "replicates = 1"
    # The worker is kept waiting by a second one, which notes where the first may run.
    # shellcheck disable=SC2016
    allowed() {
        rm -f last seen
        exits 0 convexp check e.exp --set ftz=no,yes "$@" --worker \
            'w=grep Cpus_allowed_list /proc/$(cat last)/status >seen; echo $$ >last; exec convexp-worker-onednn'
        cut -f2 seen
    }
    [[ $(allowed) =~ ^[0-9]+$ ]]
    [[ $(allowed --set pin=no) =~ [-,] ]]
}

test_each_algorithm_runs_by_name() {
    small "input = 1x16x8x8" "filters = 16" "layout = any" "algorithm = each"
    all_correct
    holds '(.points | length) > 1 and all(.points[]; .implementation == .axes.algorithm)'
    holds '[.points[].implementation] | length == (unique | length)'
    name=$(jq -r '.points[-1].implementation' out)
    verify --set "algorithm=$name, nonesuch"
    holds ".points[0].implementation == \"$name\" and (.points[1].reason | test(\"it offers\"))"
}

test_a_setting_is_carried_out_or_unsupported() {
    small "[case plain]" "[case event]" "timer = event" "[case gpu]" "device = gpu" "[case compile]" "mode = compile" \
        "[case grad]" "grad = yes" "[case chain]" "direction = backward_data" "[then]" "filters = 1" "kernel = 1"
    verify
    holds '.points[0].status == "ok" and all(.points[1:][]; .status == "unsupported" and (.reason | length) > 9)'
    small "dtype = f32, f16, bf16" "isa = native, sse41, avx2, amx" "layout = any" "tf32 = no, yes" "deterministic = yes"
    verify
    holds 'all(.points[]; .status == "ok" or .status == "unsupported")'
    holds 'all(.points[] | select(.axes.isa == "sse41"); .implementation // "" | test("avx") | not)'
}

test_the_workspace_limit_passes_over_hungry_implementations() {
    small "input = 1x3x32x32" "workspace_limit = 1GiB, 0"
    all_correct
    holds '.points[0].implementation != .points[1].implementation'
}

test_saved_tensors_can_be_the_data_of_another_experiment() {
    small "layout = nhwc" "data = uniform"
    verify --save "first set"
    mkdir sub
    small 'data = "../first set/0-input.npy"' 'weights = ../first set/0-weights.npy' "layout = any" "seed = 5"
    mv e.exp sub
    exits 0 convexp verify sub/e.exp --set backend=onednn --save second
    cmp "first set/0-input.npy" second/0-input.npy
    cmp "first set/0-weights.npy" second/0-weights.npy
    exits 2 convexp verify sub/e.exp --set batch=2
    has err "is 1x2x6x6, but the layer needs 2x2x6x6"
}

test_the_shipped_experiments_run() {
    local name
    needs_onednn
    for name in refresh_rate warmup ops_per_iter flush; do
        exits 0 convexp "$SOURCE_DIR/experiments/$name.exp" --set device=cpu --set replicates=2 --set rounds=1 --json --no-plots
        holds '.complete and all(.points[]; .status == "ok") and (.comparisons | length) == (.points | length) - 1'
    done
}

run_tests
