#!/usr/bin/env bash
# How often each tool is right in about a second. The layer is 1x32xHx14 with 32 filters 3x3: H = 100
# against 100 is no difference, and against 102 a true +2%. Trials alternate between the tools.
# TRIALS (100), TOOLS and CONDITIONS narrow it down; in full it takes about 25 minutes.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

read -ra tools <<<"${TOOLS:-convexp gbench_10 gbench_100_interleaved hyperfine}"
for program in google_benchmark hyperfine; do
    command -v "$program" >/dev/null || { echo "The peers need libbenchmark-dev, g++ and hyperfine." >&2 && exit 1; }
done

# Each tool prints the ratio, and whether it claims slower (1), faster (-1) or neither (0).
tool_convexp() {
    layer 32 100 14 "budget = 1s" "threshold = 0" "[case first]" "[case second]" "height = $1"
    measure | jq -r '.comparisons[0] | "\(.ratio.value) \({slower: 1, faster: -1}[.verdict] // 0)"'
}

# The peers give no verdict of their own, so they get the one in Google Benchmark's compare.py: the
# ratio of medians, and a two-sided Mann-Whitney U test at 5%.
u_test() {
    jq -r "$1"' | def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
        . as [$a, $b] | (($a | length) * ($b | length)) as $pairs
        | ([$a[] as $x | $b[] | if . > $x then 0.5 elif . < $x then -0.5 else 0 end] | add) as $excess
        | ((($excess | fabs) - 0.5) / ($pairs * (($a + $b | length) + 1) / 12 | sqrt)) as $z
        | "\(($b | median) / ($a | median)) \(if $z < 1.96 then 0 elif $excess > 0 then 1 else -1 end)"'
}

# shellcheck disable=SC2016 # $name is jq's
gbench() {
    google_benchmark --benchmark_format=json "$@" 2>/dev/null |
        u_test '[("first", "second") as $name | [.benchmarks[] | select(.run_type == "iteration" and (.name | startswith($name))).real_time]]'
}

tool_gbench_10() {
    gbench --benchmark_repetitions=10 --benchmark_min_time=0.034 100 "$1"
}

tool_gbench_100_interleaved() {
    gbench --benchmark_repetitions=100 --benchmark_min_time=0.0034 --benchmark_enable_random_interleaving=true 100 "$1"
}

tool_hyperfine() {
    hyperfine -N --runs 10 --export-json times.json "bare_loop 32 100 14 $calls" "bare_loop 32 $1 14 $calls" >/dev/null 2>&1
    u_test '[.results[].times]' <times.json
}

# summarise TOOL prints: false alarms, share found, 95th-percentile error, median and longest wall time.
summarise() {
    awk '$1 == 100 { trials++; alarms += $3 != 0 } $1 == 102 { found += $3 > 0 }
        END { printf "%.1f %.1f ", 100 * alarms / trials, 100 * found / trials }' "$1.trials"
    awk '{ error = 100 * ($2 * 100 / $1 - 1); print (error < 0 ? -error : error) }' "$1.trials" | quantile 0.95 | tr '\n' ' '
    cut -d' ' -f4 "$1.trials" | quantile 0.5 | tr '\n' ' '
    cut -d' ' -f4 "$1.trials" | quantile 1
}

report() {
    local tool alarms found error wall longest best=1e9 trials=${TRIALS:-100}
    printf '%-24s %13s %13s %11s %9s\n' "$1, $trials trials" "false alarms" "finds the 2%" "95% error" "wall"
    for tool in "${tools[@]}"; do
        read -r alarms found error wall longest < <(summarise "$tool")
        printf '%-24s %12.0f%% %12.0f%% %10.2f%% %7.2f s\n' "  $tool" "$alarms" "$found" "$error" "$wall"
        [ "$tool" = convexp ] || best=$(calculate %g "$error < $best ? $error : $best")
    done
    read -r alarms found error wall longest < <(summarise convexp)
    echo "  false alarms within sampling error of 5%: $(judge "$alarms <= 5 + 196 * sqrt(0.05 * 0.95 / $trials)")"
    echo "  finds at least 95%: $(judge "$found >= 95")"
    [ "${#tools[@]}" = 1 ] ||
        echo "  error at most half the best peer's: $(judge "$error <= $best / 2") ($(calculate %.2f "$error / $best") of it)"
    echo "  wall time within 20% of 1 s: $(judge "$wall >= 0.8 && $longest <= 1.2") (the longest was $(calculate %.2f "$longest") s)"
}

# As many calls as give hyperfine's twenty processes the same second.
calls=$(calculate %d "0.038 / $(bare_loop 32 100 14 200) + 1")
for condition in ${CONDITIONS:-quiet noisy}; do
    rm -f ./*.trials
    if [ "$condition" = noisy ]; then
        for _ in $(seq "$(nproc)"); do neighbour & done
    fi
    for _ in $(seq "${TRIALS:-100}"); do
        for height in 100 102; do
            for tool in "${tools[@]}"; do
                start=$EPOCHREALTIME
                outcome=$("tool_$tool" "$height")
                echo "$height $outcome $(calculate %.3f "$EPOCHREALTIME - $start")" >>"$tool.trials"
            done
        done
    done
    jobs -p | xargs -r kill
    wait
    report "$condition"
done
