#!/usr/bin/env bash
# Made-up timings on which a verdict or a finding is easily false, and which findings are printed.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

FILES=$SOURCE_DIR/tests/cli/verdicts

# cases REPLICATES SAMPLES A B prints a table of two cases, each an expression as for `series`.
cases() {
    local replicate side
    echo "case,replicate,time_us"
    for ((replicate = 0; replicate < $1; replicate++)); do
        for side in 3 4; do
            SEED=$((${SEED:-1} * 7919 + 104729 * replicate + 1299709 * side)) series "$2" "${!side}" | sed "s/^/c$side,$replicate,/"
        done
    done
}

# in_ticks STEP reads such a table as a timer with that step would, starting at any phase.
in_ticks() {
    awk -F, -v OFS=, -v step="$1" 'NR > 1 { seed = (seed + NR) * 16807 % 2147483647; $3 = step * int($3 / step + seed / 2147483647) } 1'
}

test_a_coarse_timer_cannot_make_a_difference_the_same() {
    analyze "$FILES/quant_same_30pct.csv"
    holds '.comparisons[0] | .verdict == "inconclusive" and .ratio.low < 1.3 and .ratio.high > 1.3'
    holds 'all(.points[]; .median.low < .median.high) and any(.findings[]; .kind == "timer_resolution" and .notable)'
    exits 3 convexp report run --fail-on slower,inconclusive
}

test_means_are_advised_only_where_they_help() {
    cases 6 400 1.2 1.5 | in_ticks 1.024 >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict == "inconclusive" and (.findings[0].text | test("compare means"))'
    analyze t.csv --set statistic=mean
    holds '(.comparisons[0] | .verdict == "slower" and .ratio.low < 1.25 and .ratio.high > 1.25) and (.findings[0].text | test("means") | not)'
    # Whole numbers may have been rounded, which moves a mean too.
    cases 6 100 3.44 3.5 | awk -F, -v OFS=, 'NR > 1 { $3 = int($3 + 0.5) } 1' >t.csv
    analyze t.csv
    holds '.findings[0].text | test("means") | not'
    analyze t.csv --set statistic=mean
    holds '.comparisons[0].ratio.low < 3.5 / 3.44'
}

# In each the medians lie a whole step apart, and the truth is within 1%.
test_a_step_is_seen_through_rounding_and_jitter() {
    local blur
    # shellcheck disable=SC2016
    for blur in 'sprintf("%.1f", $3)' '$3 + 0.032 * (NR % 5 == 0) - 0.032 * (NR % 7 == 0)' '$3 + 0.004 * sin(NR)'; do
        cases 6 501 10.7 10.8 | in_ticks 1.024 | awk -F, -v OFS=, "NR > 1 { \$3 = $blur } 1" >t.csv
        analyze t.csv
        holds '(.comparisons[0] | .ratio.value > 1.05 and .verdict == "inconclusive") and .findings[0].kind == "timer_resolution"'
    done
    cases 6 501 1.046 1.054 | awk -F, -v OFS=, 'NR > 1 { $3 = sprintf("%.2g", $3) } 1' >t.csv
    analyze t.csv
    holds '.comparisons[0] | .ratio.value > 1.05 and .verdict == "inconclusive"'
}

test_calls_of_two_speeds_are_not_taken_for_a_timers_steps() {
    cases 6 100 "i % 3 ? 100 : 200" "i % 3 ? 110 : 220" >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict == "slower" and none(.findings[]; .kind == "timer_resolution")'
    cases 6 100 "i % 6 ? 4 : 900" "i % 6 ? 5 : 900" | awk -F, -v OFS=, '$3 + 0 > 100 { $3 = 900 } 1' >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict == "slower" and none(.findings[]; .kind == "timer_resolution")'
}

test_steady_processes_cannot_outvote_the_typical_one() {
    awk 'BEGIN { print "case,replicate,round,time_ms"; for (r = 0; r < 100; r++) for (k = 0; k < 10; k++)
        printf "old,%d,%d,%.5f\nnew,%d,%d,%.5f\n", r, k, 10 + 0.02 * sin(7 * r + k), r, k, r % 10 < 4 ? 9.7 + 0.02 * cos(r + 3 * k) : 10.6 + 0.8 * sin(r + 2 * k) }' >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict == "slower"'
}

test_rare_slow_processes_leave_the_verdict_and_are_told() {
    cases 20 50 10 10 | awk -F, -v OFS=, '$1 == "c4" && ($2 == 3 || $2 == 11) { $3 *= 3 } 1' >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict == "same" and ([.findings[] | select(.notable)] | length == 1 and .[0].kind == "odd_processes" and (.[0].text | test("2 of 20")))'
    # With so many of them there is no verdict, and the machine is not to blame.
    cases 12 50 10 10 | awk -F, -v OFS=, '$1 == "c4" && $2 % 3 == 0 { $3 *= 2 } 1' >t.csv
    analyze t.csv
    holds '[.findings[] | select(.notable).kind] == ["odd_processes"]'
}

test_nor_equal_work_different() {
    local name
    for name in quant_series_null quant_null_2reps; do
        analyze "$FILES/$name.csv"
        holds '.comparisons[0].verdict == "inconclusive" and none(.findings[]; .kind == "step")'
    done
}

test_the_interval_holds_the_truth_at_any_step() {
    local step
    for step in 0.238 1 2.5 15.625 40; do
        cases 6 40 52 57 | in_ticks "$step" >t.csv
        analyze t.csv
        holds '.comparisons[0].ratio | .low <= 57 / 52 and 57 / 52 <= .high'
    done
    # A fine step costs little, and a large difference is clear under a coarse one.
    cases 6 40 52 57 | in_ticks 0.238 >t.csv
    analyze t.csv
    holds '.comparisons[0] | .verdict == "slower" and .ratio.high / .ratio.low < 1.04'
    cases 6 40 52 157 | in_ticks 15.625 >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict == "slower"'
}

test_times_that_were_rounded_alike_are_not_the_same() {
    cases 5 10 1 1.3 | awk -F, -v OFS=, 'NR > 1 { $3 = int($3 + 0.5) } 1' >t.csv
    for statistic in median mean; do
        analyze t.csv --set statistic=$statistic
        holds '.comparisons[0].verdict == "inconclusive"'
    done
}

test_a_worker_with_a_coarse_timer() {
    small "filters = 10, 13" "replicates = 5" "rounds = 2" "warmup = 1" "iterations = 30"
    measure "op=100 noise=0.2 restless=1 tick=1000"
    holds '.comparisons[0] | .verdict == "inconclusive" and .ratio.high > 1.3'
}

test_times_of_zero_give_no_verdict() {
    analyze "$FILES/hf_zeros.json"
    holds '.comparisons[0].verdict == "inconclusive"'
}

test_ties_and_two_speeds_are_no_step() {
    local name
    for name in quant_false_step bimodal_false_step; do
        analyze "$FILES/$name.csv"
        holds 'none(.findings[]; .kind == "step" or .kind == "drift")'
    done
}

test_few_samples_against_many_of_the_same_kind() {
    analyze "$FILES/unequal_mean_null.csv" --set statistic=mean
    holds '.comparisons[0].verdict == "inconclusive"'
    # A median of two is their mean, so it holds a part of each slow call.
    cases 30 100 "i % 3 == seed % 3 ? 200 : 100" "i % 3 == seed % 3 ? 200 : 100" | awk -F, '$1 != "c3" || seen[$2]++ < 2' >t.csv
    analyze t.csv
    holds '.comparisons[0].verdict | . == "inconclusive" or . == "same"'
}

test_a_chain_that_is_the_sum_of_its_layers() {
    needs_python
    exits 0 convexp "$FILES/parts.exp" -o run --json --no-plots --worker "m=exec $PYTHON '$FILES/additive_worker.py' 0.1"
    holds '.comparisons[0].verdict == "same" and none(.findings[]; .kind == "non_additive")'
}

test_a_pattern_on_both_sides_is_printed_only_on_request() {
    cases 6 100 "i % 10 == 3 ? 150 : 100" "i % 10 == 3 ? 150 : 100" >t.csv
    analyze t.csv
    holds 'any(.findings[]; .kind == "periodic") and all(.findings[]; .notable | not)'
    for form in "" --markdown --html; do
        exits 0 convexp report run $form
        lacks out periodic
        [ -z "$form" ] || has out "Nothing in the samples bears on the answer"
        exits 0 convexp report run $form -v
        has out periodic
    done
}

test_a_pattern_that_the_ratio_hides_is_printed() {
    cases 6 100 100 "i % 10 == 3 ? 300 : 100" >t.csv
    exits 0 convexp analyze t.csv -o run --no-plots
    has out " same"
    has out "[periodic]"
}

test_so_is_any_in_a_lone_series() {
    series 200 "i % 10 == 3 ? 150 : 100" >t.txt
    exits 0 convexp analyze t.txt --unit us -o run --no-plots
    has out "[periodic]"
}

run_tests
