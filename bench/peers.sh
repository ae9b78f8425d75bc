#!/usr/bin/env bash
# How often each tool is right in about a second. A trial times three layers: two are identical, and
# the third is 2% taller. Trials alternate between the tools.
# TRIALS (100), TOOLS, CONDITIONS and LAYER narrow it down or change it; in full it takes 20 minutes.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

read -ra tools <<<"${TOOLS:-convexp gbench_tuned gbench_10 hyperfine}"
read -r channels height width <<<"${LAYER:-32 50 10}"
taller=$((height * 102 / 100))
for program in google_benchmark hyperfine; do
    command -v "$program" >/dev/null || { echo "The peers need libbenchmark-dev, g++ and hyperfine." >&2 && exit 1; }
done

# Each tool prints two things for the identical pair, and then for the other: the ratio, and whether
# it claims slower (1), faster (-1) or neither (0).
tool_convexp() {
    layer "$channels" "$height" "$width" "budget = 1s" "threshold = 0" "[case first]" "[case same]" "[case taller]" "height = $taller"
    measure | jq -r '[.comparisons[] | .ratio.value, {slower: 1, faster: -1}[.verdict] // 0] | join(" ")'
}

# The peers give no verdict of their own, so they get the one in Google Benchmark's compare.py: the
# ratio of medians, and a two-sided Mann-Whitney U test at 5%.
u_tests() {
    jq -r "$1"' | def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
        .[0] as $a | [.[1:][] as $b | (($a | length) * ($b | length)) as $pairs
        | ([$a[] as $x | $b[] | if . > $x then 0.5 elif . < $x then -0.5 else 0 end] | add) as $excess
        | ((($excess | fabs) - 0.5) / ($pairs * (($a + $b | length) + 1) / 12 | sqrt)) as $z
        | ($b | median) / ($a | median), if $z < 1.96 then 0 elif $excess > 0 then 1 else -1 end] | join(" ")'
}

# shellcheck disable=SC2016 # $name is jq's
gbench() {
    google_benchmark --benchmark_format=json "$@" "$channels" "$width" "$height" "$height" "$taller" 2>/dev/null |
        u_tests '[("first", "second", "third") as $name | [.benchmarks[] | select(.run_type == "iteration" and (.name | startswith($name))).real_time]]'
}

tool_gbench_10() {
    gbench --benchmark_repetitions=10 --benchmark_min_time=0.023
}

tool_gbench_tuned() {
    gbench --benchmark_repetitions=100 --benchmark_min_time=0.0023 --benchmark_enable_random_interleaving=true
}

tool_hyperfine() {
    hyperfine -N --runs 10 --export-json times.json "bare_loop $channels "{"$height","$height","$taller"}" $width $calls" >/dev/null 2>&1
    u_tests '[.results[].times]' <times.json
}

# The 95th percentile of a tool's errors, in percent, over both pairs.
error_of() {
    awk -v truth="$(calculate %.6f "$taller / $height")" '{ print 100 * ($1 - 1); print 100 * ($3 / truth - 1) }' "$1.trials" |
        sed 's/^-//' | quantile 0.95
}

report() {
    local tool
    printf '%-24s %13s %13s %11s %9s %9s\n' "$1, ${TRIALS:-100} trials" "false alarms" "finds the 2%" "95% error" wall longest
    for tool in "${tools[@]}"; do
        printf '%-24s %12.0f%% %12.0f%% %10.2f%% %7.2f s %7.2f s\n' "  $tool" \
            "$(percent_of "$tool.trials" "\$2 != 0")" "$(percent_of "$tool.trials" "\$4 > 0")" "$(error_of "$tool")" \
            "$(cut -d' ' -f5 "$tool.trials" | quantile 0.5)" "$(cut -d' ' -f5 "$tool.trials" | quantile 1)"
    done
    [[ ! -e convexp.trials || ! -e gbench_tuned.trials ]] ||
        echo "  convexp's error over gbench_tuned's: $(calculate %.2f "$(error_of convexp) / $(error_of gbench_tuned)")"
}

call_s=$(bare_loop "$channels" "$height" "$width" 500)
echo "A call of 1x${channels}x${height}x$width takes $(calculate %.0f "$call_s * 1e6") us."
# As many calls as give hyperfine's thirty processes the same second.
calls=$(calculate %d "0.025 / $call_s + 1")
for condition in ${CONDITIONS:-quiet noisy}; do
    rm -f ./*.trials
    if [ "$condition" = noisy ]; then
        for _ in $(seq "$(nproc)"); do neighbour & done
    fi
    for _ in $(seq "${TRIALS:-100}"); do
        for tool in "${tools[@]}"; do
            start=$EPOCHREALTIME
            outcome=$("tool_$tool")
            echo "$outcome $(calculate %.3f "$EPOCHREALTIME - $start")" >>"$tool.trials"
        done
    done
    jobs -p | xargs -r kill
    wait
    report "$condition"
done
