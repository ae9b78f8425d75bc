#!/usr/bin/env bash
# Does `explain` name the right cause, on real oneDNN and PyTorch? Each row is a layer and two cases
# that differ for a known reason.
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

trials=${TRIALS:-5}
reproduced=0 right=0 longest=0
conv32="input = 1x32x28x28; filters = 32; kernel = 3; padding = 1"
pointwise="input = 1x128x14x14; filters = 128; kernel = 1; layout = nhwc"

# first_cause BACKEND BUDGET SEED KEYS prints the first cause of the one comparison, or `none`.
first_cause() {
    local start=$EPOCHREALTIME
    printf 'backend = %s\ndevice = cpu\nbudget = %ss\nseed = %s\n%s\n' "$1" "$2" "$3" "${4//; /$'\n'}" >e.exp
    rm -rf run
    convexp explain e.exp -o run --json --no-plots 2>messages |
        jq -r '[.explanations[] | select(.baseline != null and (.vanished | not)) | .cause][0] // "none"'
    calculate '%.3f\n' "($EPOCHREALTIME - $start) / $2" >>shares
}

# row NAME RIGHT-CAUSES BACKEND KEYS
row() {
    local seed cause named=()
    [[ $1 =~ ${ROWS:-} ]] || return 0
    for seed in $(seq "$trials"); do
        cause=$(first_cause "$3" "$([[ $3 = *torch* ]] && echo 45 || echo 10)" "$seed" "$4")
        named+=("$cause")
        [ "$cause" = none ] || reproduced=$((reproduced + 1))
        [[ " $2 " != *" $cause "* ]] || right=$((right + 1))
    done
    printf '  %-26s %-26s %s\n' "$1" "$2" "$(printf '%s\n' "${named[@]}" | sort | uniq -c | xargs)"
}

echo "The first cause named, in $trials runs of each. Target: right in 90% of those that reproduce."
row "subnormal weights" subnormals onednn "$conv32; weights = xavier, subnormal"
row "a sleep before each call" "idle cache" onednn "$conv32; idle = 0, 20ms"
row "flushed buffers" cache onednn "$pointwise; flush = none, data"
row "converted weights" reorder onednn "input = 1x512x4x4; filters = 512; kernel = 3; layout = any; reorder = no, weights"
row "a plan for each call" setup onednn "input = 1x32x100x100; filters = 32; groups = 32; kernel = 1; layout = any; setup = once, each"
row "nchw against any" implementation onednn "input = 1x16x56x56; filters = 16; kernel = 3; layout = nchw, any"
row "twice the batch" work onednn "$conv32; layout = nhwc; batch = 1, 2"
row "a new output" page_faults onednn "input = 1x8x112x112; filters = 32; kernel = 1; layout = nhwc; output = reuse, allocate"
row "two threads" threads onednn "input = 2x64x28x28; filters = 64; kernel = 3; layout = any; threads = 1, 2"
row "a cold process" setup onednn "$conv32; statistic = first; warmup = 20, 0"
if "${CONVEXP_PYTHON:-python3}" -c 'import torch' 2>/dev/null; then
    row "torch: a tiny layer" framework "onednn, torch" "input = 1x2x6x6; filters = 2; kernel = 3; groups = 2"
    row "torch: its fallback" implementation torch "input = 1x78x28x28; filters = 78; groups = 78; kernel = 3; algorithm = heuristic, native"
    row "torch: a large output" page_faults torch "input = 1x16x224x224; filters = 16; kernel = 1x3; allocator = pool, system"
else
    echo "  The PyTorch rows are skipped: CONVEXP_PYTHON or python3 cannot import it."
fi
echo "  $right of $reproduced: $(judge "$right >= 0.9 * $reproduced")"

blamed=0
for seed in $(seq $((8 * trials))); do
    [[ $(first_cause onednn 4 "$seed" "$conv32; [case a]; [case b]") =~ none|unexplained ]] || blamed=$((blamed + 1))
done
echo "Identical cases got a cause in $blamed of $((8 * trials)) runs. Target: 5%, $(judge "$blamed <= 0.4 * $trials")"
longest=$(quantile 1 <shares)
echo "The longest run took $longest of its budget: $(judge "$longest <= 1")"
