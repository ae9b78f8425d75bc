#!/usr/bin/env bash
# Does `compare` keep quiet over reruns of one experiment, and still catch a doubling?
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

reruns=${TRIALS:-20}

# store DIRECTORY BATCH
store() {
    layer 32 28 28 "batch = $2" "flush = none, data" "budget = 3s"
    measure >/dev/null
    mv run "$1"
}

store 0 1
alarms=0 caught=0
for rerun in $(seq "$reruns"); do
    store "$rerun" 1
    store "doubled-$rerun" 2
    convexp compare 0 "$rerun" --fail-on slower,faster --json >seen 2>/dev/null || alarms=$((alarms + 1))
    jq '.comparisons[].ratio.value' seen >>ratios
    convexp compare 0 "doubled-$rerun" --fail-on slower >/dev/null 2>&1 || caught=$((caught + ($? == 3)))
done
echo "compare, over $reruns reruns of 3 s against the first. Targets: at most 1 alarm, and a doubling caught."
printf '  ratios from %.2f to %.2f; %d alarms: %s\n' "$(quantile 0 <ratios)" "$(quantile 1 <ratios)" "$alarms" "$(judge "$alarms <= $reruns / 20")"
echo "  twice the batch was caught in $caught: $(judge "$caught >= 0.95 * $reruns")"
