#!/usr/bin/env bash
# Does convexp report the time that a bare oneDNN loop sees? The two alternate on one core, and the
# figure is the median of their ratios.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

taskset -cp "$(taskset -cp $$ | grep -oE '[0-9]+$')" $$ >/dev/null
echo "convexp's median over a bare loop's. Target: within 2%."
for size in "16 12 12 1000" "32 20 20 200" "128 52 52 10"; do
    read -r channels height width calls <<<"$size"
    layer "$channels" "$height" "$width" "replicates = 1" "rounds = 1" "warmup = $((calls / 5))" "iterations = $((calls - calls / 5))"
    for _ in $(seq "${TRIALS:-60}"); do
        echo "$(bare_loop "$channels" "$height" "$width" "$calls") $(measure | jq '.points[0].median.value')"
    done >pairs
    ratio=$(awk '{ print $2 / $1 }' pairs | quantile 0.5)
    printf '  %9.1f us a call: %.4f, %s\n' "$(awk '{ print $1 * 1e6 }' pairs | quantile 0.5)" "$ratio" \
        "$(judge "$ratio > 0.98 && $ratio < 1.02")"
done
empty_sample
