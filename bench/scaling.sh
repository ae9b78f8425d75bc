#!/usr/bin/env bash
# What analysing 1 and 10 million stored samples costs, findings included. Needs GNU time.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

echo "Analysis of 10 million samples. Targets: under 500 MB, and at most 12 times the time of 1 million."
# Points, replicates, rounds and samples in a visit: for the smaller run, then for the larger.
for shapes in "1 1 1 1000000:1 1 1 10000000" "200 25 1 200:200 250 1 200" "2 100 100 50:2 1000 100 50"; do
    rm -rf small large
    # shellcheck disable=SC2086
    make_run small ${shapes%:*} && make_run large ${shapes#*:}
    for _ in 1 2 3 4 5; do
        for size in small large; do
            start=$EPOCHREALTIME
            env time -f %M -o memory convexp report "$size" --json >/dev/null 2>&1
            calculate '%.4f ' "$EPOCHREALTIME - $start"
        done
        echo
    done >timings
    ratio=$(awk '{ print $2 / $1 }' timings | quantile 0.5)
    megabytes=$(calculate %.0f "$(cat memory) * 1024 / 1e6")
    read -r points replicates rounds samples <<<"${shapes#*:}"
    printf '  %3d points, %6d visits of %8d: %4.1f s, %3d MB, %4.1f times: %s\n' "$points" $((points * replicates * rounds)) \
        "$samples" "$(cut -d' ' -f2 timings | quantile 0.5)" "$megabytes" "$ratio" "$(judge "$megabytes < 500 && $ratio <= 12")"
done
