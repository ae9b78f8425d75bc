#!/usr/bin/env bash
# The experiment language, seen through convexp check.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

check() {
    exits 0 convexp check e.exp --json --set device=cpu "$@"
}

# axis NAME prints the points' values on it.
axis() {
    jq -r --arg name "$1" '[.points[] | .axes[$name] // "-"] | join(" ")' out
}

shapes() {
    jq -r '[.points[] | .output_shape // [] | map(tostring) | join("x")] | join(" ")' out
}

# pairs prints POINT>BASELINE for each comparison.
pairs() {
    measure "" --set replicates=1 --set rounds=1 --set iterations=1 "$@"
    jq -r '[.comparisons[] | "\(.point)>\(.baseline // .parts)"] | join(" ")' out
}

test_points_are_the_cross_product_with_the_last_axis_fastest() {
    small "layout = nchw, nhwc" "refresh = 1..3"
    check
    equal "$(axis layout)" "nchw nchw nchw nhwc nhwc nhwc"
    equal "$(axis refresh)" "1 2 3 1 2 3"
    holds '[.points[].id] == [range(6)] and all(.points[]; .status == "pending" and .median == null)'
}

test_ranges() {
    local line
    for line in "warmup = 0..20 step 5|0 5 10 15 20" "warmup = 1..100 factor 4|1 4 16 64" \
        "warmup = 1..3, 3..9 STEP 3, 1ms|1 2 3 6 9 1ms" "idle = 0..300us step 100us|0 100us 200us 300us" \
        "idle = 1ms..1s factor 10|1ms 10ms 100ms 1s" "warmup = 1 .. 4 factor 1.5|1 2 3" \
        "workspace_limit = 512KiB..2MiB factor 2|512KiB 1MiB 2MiB"; do
        small "${line%|*}"
        check
        equal "$(axis "${line%% *}")" "${line#*|}"
    done
}

test_sizes_for_each_dimension() {
    small "kernel = 3, 1x3, (3, 1), 2 X 2" "padding = 0x1"
    check
    equal "$(axis kernel)" "3 1x3 3x1 2x2"
    equal "$(shapes)" "1x4x4x6 1x4x6x6 1x4x4x8 1x4x5x7"
}

test_one_two_and_three_dimensions_and_their_flops() {
    small "input = 2x4x10, (2, 4, 10, 9), 2x4x10x9x8" "groups = 2" "stride = 2" "dilation = 2"
    check
    equal "$(shapes)" "2x4x3 2x4x3x3 2x4x3x3x2"
    holds '[.points[].flops] == [2*24*2*3, 2*72*2*9, 2*144*2*27]'
}

test_same_padding_keeps_the_size_with_even_kernels_too() {
    small "kernel = 3, 4" "stride = 1, 2" "padding = same"
    check
    equal "$(shapes)" "1x4x6x6 1x4x3x3 1x4x6x6 1x4x3x3"
    small "padding = valid" "padding_end = 0x2"
    check
    equal "$(shapes)" "1x4x4x6"
}

# shellcheck disable=SC2016
test_arithmetic_follows_other_keys_and_makes_no_axis() {
    small "channels = 2, 6" 'groups = $channels' 'filters = 2 * $Channels' "kernel = 1x5" \
        'padding = ($kernel - 1) / 2' 'width = $height + 1'
    check
    equal "$(shapes)" "1x4x6x7 1x12x6x7"
    holds '.points[0].axes == {"channels": "2"}'
}

test_sizes_refine_the_input_wherever_they_stand() {
    experiment "batch = 5" "filters = 1" "kernel = 1" "[case a]" "input = 1x2x3x4"
    check --set input=1x2x8x9
    equal "$(shapes)" "5x1x8x9"
    experiment "channels = 2" "height = 3" "width = 4" "filters = 1" "kernel = 1"
    check
    equal "$(shapes)" "1x1x3x4"
}

test_later_wins() {
    small "filters = 1" "stride = 1" "[case a]" "[case b]" "filters = 3" "[on cpu]" "filters = 2" \
        "[on gpu]" "filters = 9"
    check
    equal "$(shapes)" "1x2x4x4 1x3x4x4"
    check --set filters=7 --set filters=8
    equal "$(shapes)" "1x8x4x4 1x8x4x4"
}

test_each_device_gets_its_own_section() {
    small "refresh = 1, 2" "backend = onednn, cudnn" "[on gpu]" "filters = 9" "refresh = 1..3"
    exits 0 convexp check e.exp --json
    equal "$(axis backend)" "onednn cudnn onednn cudnn cudnn"
    holds '[.points[].output_shape[1]] == [4, 9, 4, 9, 9]'
}

# shellcheck disable=SC2016
test_a_later_layer_reads_the_one_before_and_starts_from_defaults() {
    small "padding = 1" "[case chain]" "[then]" 'filters = 2 * $channels' "kernel = 1, 3" "[case alone]"
    check
    equal "$(axis 2.kernel)" "1 3 -"
    equal "$(shapes)" "1x8x6x6 1x8x4x4 1x4x6x6"
    check --set 2.kernel=5
    equal "$(shapes)" "1x8x2x2 1x4x6x6"
}

test_an_impossible_shape_in_a_sweep_is_unsupported() {
    small "kernel = 3, 7" "groups = 1, 3"
    check
    holds '[.points[].status] == ["pending", "unsupported", "unsupported", "unsupported"]'
    holds '.points[1].reason | test("groups")'
    holds '.points[2].output_shape == null and .points[2].flops == null'
}

test_spelling_and_encoding_make_no_difference() {
    local encoding
    needs_program iconv
    small "title = Café" "bias = yes" "layout = nchw, nhwc" "idle = 0, 20us"
    check
    jq "del(.machine)" out >clean
    printf '%s\r\n' '# note' ' INPUT="1 x 2 x 6 x 6"' 'Filters	=	4# four' "kernel = '3'" '' 'title = "Café"  # c' \
        'bias=TRUE' 'layout = "NCHW" ,“nhwc”,' 'idle = 0,20 µs' >messy
    for encoding in UTF-8 UTF-16 UTF-16LE UTF-16BE UTF-32 WINDOWS-1252; do
        iconv -f UTF-8 -t "$encoding" messy >e.exp
        check
        jq "del(.machine)" out | cmp - clean
    done
    { printf '\357\273\277' && tr -d '\n' <messy; } >e.exp
    check
    jq "del(.machine)" out | cmp - clean
}

test_the_default_baseline() {
    small "filters = 1, 2" "flush = none, data"
    equal "$(pairs)" "1>0 3>2"
    small "filters = 1, 2, 3"
    equal "$(pairs)" "1>0 2>0"
    small "flush = none, data" "[case a]" "[case b]"
    equal "$(pairs)" "2>0 3>1"
}

test_named_baselines() {
    small "kernel = 1x3, 3" "idle = 0, 20ms" "baseline = idle=0.02s, kernel=(1, 3)"
    equal "$(pairs)" "0>1 2>3 2>0 3>1"
    empty "$(pairs --set baseline=none)"
}

test_a_fixed_baseline_case_serves_a_sweeping_one() {
    small "[case fixed]" "[case swept]" "flush = data, all"
    equal "$(pairs)" "1>0 2>0"
}

test_parts_runs_each_layer_alone() {
    small "baseline = parts" "[then]" "filters = 6" "kernel = 1"
    equal "$(pairs)" "0>[1,2]"
    equal "$(axis part)" "whole 1 2"
    holds '.comparisons[0].ratio.value | near(1)'
}

test_set_may_take_the_files_baseline_away() {
    small "refresh = 1, 2, 9" "baseline = refresh=9"
    equal "$(pairs --set refresh=1,2)" "1>0"
    has err "baseline refresh=9 does not apply"
}

test_the_shipped_experiments_expand_for_both_devices() {
    local file
    for file in "$SOURCE_DIR"/experiments/*.exp; do
        exits 0 convexp check "$file" --set device=cpu
        exits 0 convexp check "$file" --set backend=cudnn
    done
    exits 0 convexp check "$SOURCE_DIR/experiments/refresh_sweep.exp" --set backend=cudnn --json
    holds '(.points | length) == 200 and .rounds == 1'
    holds '.points[0] | .output_shape == [32, 16, 224, 224] and .warmup == 1000 and .iterations == 200'
}

test_cases_compared_in_pairs() {
    small "baseline = pairs" "flush = none, data" "[case a]" "[case b]" "[case c]" "[case d]"
    measure "" --set replicates=1 --set rounds=1
    holds '[.comparisons[] | [.point, .baseline]] == [[2, 0], [3, 1], [6, 4], [7, 5]]'
    small "baseline = pairs" "[case a]"
    exits 2 convexp check e.exp
    has err "an even number of cases"
}

test_pytorchs_names_mean_the_same_as_ours() {
    experiment "batch = 2" "channels = 4" "height = 8" "width = 8" "filters = 8, 2 * \$channels + 8" "kernel = 3" \
        "layout = nchw, nhwc" "dtype = f32, f16, bf16" "device = gpu:1" "tf32 = yes" "baseline = layout=nhwc, filters=8"
    CONVEXP_PYTHON=absent exits 0 convexp check e.exp --set backend=torch --json
    jq -S '.points |= map(del(.reason)) | del(.machine)' out >ours
    experiment "batch_size = 2" "in_channels = 4" "height = 8" "width = 8" "out_channels = 8, 2 * \$channels + 8" \
        "kernel_size = 3" "memory_format = torch.contiguous_format, channels_last" "dtype = float32, torch.float16, bfloat16" \
        "device = cuda:1" "allow_tf32 = True" "baseline = memory_format=channels_last, out_channels=8"
    CONVEXP_PYTHON=absent exits 0 convexp check e.exp --set backend=pytorch --json
    jq -S '.points |= map(del(.reason)) | del(.machine)' out | diff - ours
    holds '(.points | length) == 12 and .points[0].device == "gpu:1"'
    small "out_channels = 3 * \$in_channels"
    exits 2 convexp check e.exp
    has err "filters is set twice"
    sed -i '/^filters/d' e.exp
    exits 0 scripted "" check e.exp --json
    holds '.points[0].output_shape[1] == 6'
}

run_tests
