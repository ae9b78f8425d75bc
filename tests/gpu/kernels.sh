#!/usr/bin/env bash
# Tracing under cuDNN: the kernels, timer = kernel, and how a difference divides.
# shellcheck source=tests/gpu/harness.sh
. "$SOURCE_DIR/tests/gpu/harness.sh"
fork_cudnn_workers

layouts() {
    small "dtype = f16" "layout = nhwc, nchw" "replicates = 3" "rounds = 1" "warmup = 2" "iterations = 9" "$@"
}

test_the_kernels_are_listed_stored_and_set_side_by_side() {
    layouts
    on_gpu "h200=1 noise=0"
    holds '.points[1].kernels | map([.name, .role, .calls, (.seconds * 1e6 | round)]) == [
        ["sm90_xmma_fprop_implicit_gemm_f16f16_f16f32_f32_nhwckrsc_nhwc_tilesize256x64x32", "compute", 1, 22],
        ["nchwToNhwcKernel", "conversion", 2, 15], ["nhwcToNchwKernel", "conversion", 1, 10], ["memset", "other", 1, 1]]'
    holds '.comparisons[0].split | .timer == "kernel" and (.device * 1e6 | round) == 24'
    mv out measured
    exits 0 convexp report run --json
    equal "$(jq -c '[.points[] | .kernels, .dispatch]' out)" "$(jq -c '[.points[] | .kernels, .dispatch]' measured)"
    exits 0 convexp report run
    tr '\n' ' ' <out >words
    has words "layout=nchw spends 25 of its 48 us converting layouts"
    grep -qE '^ +- +\(2 calls\) 15\.[0-9] us +conversion +nchwToNhwcKernel$' out
    has run/report.html "nchwToNhwcKernel"
    needs_program gnuplot
    exits 0 convexp plot run
    has run/kernels.svg nhwcToNchwKernel
}

test_conversions_are_the_cause_though_the_engine_is_the_same() {
    layouts
    on_standin 0 "h200=1 noise=0" explain e.exp -o run --no-plots
    holds '.explanations | length == 1 and .[0].cause == "reorder" and (.[0].ruled_out | contains(["launch", "implementation"]))'
}

# The stand-in ends a process that reads events after it has traced.
test_tracing_has_a_process_of_its_own_and_is_not_among_the_samples() {
    once "timer = kernel, event, gated" "refresh = 2, 3"
    on_gpu "op=20000" --set rounds=3
    holds 'all(.points[]; .samples == 12 and (.kernels | length) == 1)'
    equal "$(sqlite3 run/run.db "SELECT sum(fresh = 'yes') FROM visits")" 2
}

test_only_the_samples_own_kernels_count() {
    once "timer = kernel" "ops_per_iter = 1, 3" "refresh = 1" "flush = all" "bias = yes" "transposed = yes"
    on_gpu "op=20000"
    equal "$(microseconds median)" "21 21"
    holds 'all(.points[]; .kernels | map([.calls, (.seconds * 1e6 | round)]) == [[1, 20], [1, 1]] and .[1].name == "cx_add_bias")'
}

test_records_that_are_late_out_of_order_or_on_another_clock_change_nothing() {
    layouts "timer = kernel" "iterations = 40"
    sed -i '/^iterations = 9/d' e.exp
    on_gpu "h200=1 noise=0"
    jq -c '[.points[] | .median.value, .min, .max, .kernels]' out >expected
    for fault in "late=3 disorder=1" skew=9000 skew=-9000 skew=5000000; do
        on_gpu "h200=1 noise=0 $fault"
        jq -c '[.points[] | .median.value, .min, .max, .kernels]' out | cmp - expected
    done
}

test_a_lost_record_fails_the_point_and_is_never_a_short_time() {
    local fault
    once "dtype = f16" "timer = kernel"
    # The last five records are those of the operation that follows the samples.
    for fault in lose=2 lose=7 drop=1 incomplete=7 late=99; do
        on_standin 1 "h200=1 $fault" e.exp --no-plots
        holds '.points[0] | .status == "failed" and (.reason | test("records of the kernels were lost"))'
    done
}

test_where_cupti_fails_the_run_says_so_and_the_gate_divides_the_time() {
    local fault
    for fault in "refuse=1|MULTIPLE_SUBSCRIBERS" "lose=7|were lost"; do
        layouts
        on_gpu "h200=1 noise=0 ${fault%|*}"
        holds 'all(.points[]; .status == "ok" and .kernels == null) and .comparisons[0].split.timer == "gated"'
        holds ".warnings | length == 1 and (.[0] | test(\"^the kernels under cudnn are unknown: .*${fault#*|}\"))"
    done
    exits 0 convexp report run
    tr '\n' ' ' <out >words
    has words "% the GPU's: the GPU's own time changes by +27."
    on_standin 1 "refuse=1" verify e.exp --set timer=kernel
    holds '.points[0].status == "unsupported"'
}

test_one_shard_traces_and_the_merged_run_has_the_kernels() {
    layouts
    for shard in 1 2 3; do
        on_standin 0 "h200=1" e.exp --shard "$shard/3" -o "shard-$shard" --no-plots
    done
    holds 'all(.points[]; .kernels == null)'
    exits 0 convexp merge shard-3 shard-1 shard-2 -o run --json --no-plots
    holds '[.points[].kernels | length] == [2, 4] and .comparisons[0].split.timer == "kernel"'
}

test_each_sample_has_its_dispatch_in_the_csv() {
    once "ops_per_iter = 2" "[case a]" "[case b]"
    on_gpu "op=20000"
    equal "$(head -n 1 run/summary.csv | cut -d, -f25-27)" "dispatch,dispatch_low,dispatch_high"
    exits 0 convexp report run --samples
    equal "$(awk -F, '{ print NR == 1 ? $NF : sprintf("%.1f", $NF * 1e6) }' out | uniq -c | xargs)" "1 dispatch_s 8 5.0"
    mv out samples.csv
    analyze samples.csv
    holds '[.points[].axes] == [{case: "a"}, {case: "b"}]'
}

test_dispatch_that_is_hidden_behind_the_gpu_is_not_the_hosts_part() {
    small "bias = no, yes" "transposed = yes" "ops_per_iter = 20" "replicates = 3" "rounds = 1" "warmup = 2" "iterations = 4"
    on_gpu "op=30000 gap=5000"
    holds '.comparisons[0] | .verdict == "slower" and (.split | .host == 0 and .dispatch > 4e-6)'
}

test_only_a_gpu_with_time_to_spare_is_said_to_wait_for_the_host() {
    small "bias = no, yes" "transposed = yes" "ops_per_iter = 200" "replicates = 3" "rounds = 1" "warmup = 2" "iterations = 2"
    on_gpu "op=1000 launch=50000"
    has run/report.html "faster kernels would gain nothing"
    on_gpu "op=95000 launch=95000"
    lacks run/report.html "faster kernels would gain nothing"
}

test_two_timers_that_leave_the_host_out_are_not_explained_by_it() {
    small "timer = kernel, gated" "replicates = 3" "rounds = 1" "warmup = 2" "iterations = 4"
    on_standin 0 "op=20000 gap=1000 event=1600" explain e.exp -o run --no-plots
    holds '.comparisons[0].split.host == null and (.explanations[0] | .cause != "launch" and (.ruled_out | contains(["launch"])))'
}

test_layers_alone_meet_a_cold_cache_more_often_than_their_chain() {
    small "baseline = parts" "flush = all" "replicates = 3" "rounds = 1" "warmup = 2" "iterations = 4" "[then]" "filters = 4" "kernel = 1"
    on_standin 0 "op=30000 evicts=20000" explain e.exp -o run --no-plots
    holds '.explanations[0] | .cause == "cache" and .share > 0.7'
    exits 0 convexp report run --verbose
    grep -qE '^ *part=1 +part=2 +part=whole +role +kernel$' out
}

test_a_first_call_is_not_divided_by_the_kernels_of_later_ones() {
    small "warmup = 1, 0" "iterations = 2" "statistic = mean" "replicates = 3" "rounds = 1"
    on_gpu "op=20000 first=1000000"
    holds '.comparisons[0] | .verdict == "slower" and .split.host == null'
}

run_tests
