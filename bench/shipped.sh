#!/usr/bin/env bash
# The shipped experiments on the CPU: wall time, the supervisor's memory, and the analysis's share.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

echo "The shipped experiments. Targets: 60 s (5 minutes for compile), 50 MB, and analysis under 2% of the run."
for file in "$SOURCE_DIR"/experiments/*.exp; do
    rm -rf run
    limit=$([ "${file##*/}" = compile.exp ] && echo 300 || echo 60)
    start=$EPOCHREALTIME
    convexp "$file" --set device=cpu -o run >/dev/null 2>&1 &
    # The supervisor's own peak: rusage would give its largest worker's.
    while latest=$(awk '/^VmHWM/ { print $2 / 1000 }' "/proc/$!/status" 2>/dev/null) && [ -n "$latest" ]; do
        peak=$latest
        sleep 0.05
    done
    wait $!
    wall=$(calculate %.1f "$EPOCHREALTIME - $start")
    start=$EPOCHREALTIME
    convexp report run >/dev/null 2>&1
    share=$(calculate %.2f "100 * ($EPOCHREALTIME - $start) / $wall")
    printf '  %-17s %5s s, %4.1f MB, analysis %s%%: %s\n' "${file##*/}" "$wall" "$peak" "$share" \
        "$(judge "$wall <= $limit && $peak < 50 && $share < 2")"
done
