#!/usr/bin/env bash
# Do ten times the points cost at most about ten times as much? How quickly is a limit refused, and
# Ctrl-C obeyed? Needs GNU time.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

# cost COMMAND... prints the seconds and megabytes of the quickest of three tries.
cost() {
    local start
    for _ in 1 2 3; do
        rm -rf run
        start=$EPOCHREALTIME
        env time -f %M -o memory "$@" >/dev/null 2>&1 || true
        calculate '%.4f ' "$EPOCHREALTIME - $start" && tail -n 1 memory | awk '{ print $1 / 1000 }'
    done | sort -g | head -n 1
}

# grows NAME COMMAND... runs it with each @ as a tenth of $points, and as $points.
grows() {
    local small large label=$1
    shift
    read -ra small < <(cost "${@//@/$((points / 10))}")
    read -ra large < <(cost "${@//@/$points}")
    printf '  %-20s %6d points: %6.2f s, %4.0f MB; %4.1f and %4.1f times those of a tenth: %s\n' "$label" "$points" "${large[0]}" "${large[1]}" \
        "$(calculate %f "${large[0]} / ${small[0]}")" "$(calculate %f "${large[1]} / ${small[1]}")" \
        "$(judge "${large[0]} <= 13 * ${small[0]} && ${large[1]} <= 13 * ${small[1]}")"
}

for count in 200 2000 10000 100000; do
    printf '%s\n' "backend = onednn" "input = 1x1x4" "filters = 1" "kernel = 1" "seed = 1" "batch = 1..100" "width = 1..$((count / 200))" \
        "flush = none, data" "replicates = 2" "rounds = 1" "iterations = 3" "warmup = 1" >"$count.exp"
    seq "$count" | sed 's/.*/ic1oc1iw&kw1/' >"$count.txt"
    printf '%s\n' "backend = onednn" "shapes = $count.txt" >"shapes-$count.exp"
    make_run "stored-$count" "$count" 3 1 5
    convexp report "stored-$count" --samples >"$count.csv" 2>/dev/null
done
echo "Ten times the points. Target: about 10 times the time and memory, taken as at most 13."
points=100000
grows check convexp check @.exp
grows "check, from shapes" convexp check shapes-@.exp
grows report convexp report stored-@
grows "report --html" convexp report stored-@ --html
grows compare convexp compare stored-@ stored-@
grows analyze convexp analyze @.csv -o run --no-plots
# Measuring 100,000 points takes many minutes.
points=2000
grows run convexp @.exp -o run --no-plots

echo "Refusals under a 1 GB memory cap. Target: within a second."
refusal() {
    local seconds
    read -r seconds _ < <(ulimit -v 1000000 && cost convexp "${@:2}")
    printf '  %-22s %6.2f s: %s\n' "$1" "$seconds" "$(judge "$seconds < 1")"
}
refusal "the file's size" /dev/zero
refusal points 100000.exp --set batch=1..2000000000
refusal samples 100000.exp --set iterations=1000
refusal shapes shapes-100000.exp --set flush=none,data
truncate -s 600M big.csv && refusal "imported timings" analyze big.csv

layer 512 56 56 "batch = 64"
set -m
convexp e.exp -o run >/dev/null 2>&1 &
sleep 2
start=$EPOCHREALTIME
kill -INT $!
wait $! || status=$?
seconds=$(calculate %.3f "$EPOCHREALTIME - $start")
echo "Ctrl-C inside a call of seconds ends the run in $seconds s, with status ${status:-0}: $(judge "$seconds < 1")"
