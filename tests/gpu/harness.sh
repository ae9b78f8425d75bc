# Runs the real workers on the stand-ins. No time in these tests is a measurement.
# shellcheck shell=bash
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

STANDIN_LIBRARY=$BUILD_DIR/tests/libnvidia-ml.so.1
# Under AddressSanitizer, whose runtime would otherwise insist on being loaded first.
export ASAN_OPTIONS=verify_asan_link_order=0

find_torch
CUDNN_WORKER="cudnn=LD_PRELOAD='$STANDIN_LIBRARY' exec convexp-worker-cudnn"
TORCH_WORKER="torch=exec '$CONVEXP_PYTHON' '$SOURCE_DIR/tests/standin/torch_cuda.py' '$BUILD_DIR'"

needs_cudnn() {
    [ -x "$BUILD_DIR/convexp-worker-cudnn" ] || skip "built without cuDNN"
}

# A file that starts many cuDNN workers calls this first. tests/standin/fork_server.c explains.
fork_cudnn_workers() {
    [ -x "$BUILD_DIR/tests/fork_server" ] || return 0
    FORK_SERVER=$SCRATCH/cudnn.socket
    FORK_SERVER=$FORK_SERVER LD_PRELOAD=$STANDIN_LIBRARY "$BUILD_DIR/tests/fork_server" >&2 &
    disown
    eventually test -S "$FORK_SERVER"
    CUDNN_WORKER="cudnn=FORK_SERVER='$FORK_SERVER' exec '$BUILD_DIR/tests/fork_client'"
}

# on_standin STATUS SCRIPT CONVEXP-ARGUMENT... leaves the JSON in `out`. $BACKEND is cudnn unless it is set.
on_standin() {
    if [ "${BACKEND:-}" = torch ]; then needs_torch; else needs_cudnn; fi
    rm -rf run
    STANDIN=$2 exits "$1" convexp "${@:3}" --json --set "backend=${BACKEND:-cudnn}" \
        --worker "$CUDNN_WORKER" --worker "$TORCH_WORKER"
    lacks err "rule "
}

# on_gpu SCRIPT [OPTION...] runs e.exp.
on_gpu() {
    on_standin 0 "$1" e.exp -o run --no-plots "${@:2}"
}

# simulate SCRIPT CONVEXP-ARGUMENT... runs on the H200's costs, with the budget on the virtual clock too.
simulate() {
    rm -rf run ledger
    mkdir ledger
    STANDIN="h200=1 lazy=1 $1" STANDIN_LEDGER=$PWD/ledger exits 0 env LD_PRELOAD="$BUILD_DIR/tests/libledger-clock.so" \
        convexp "${@:2}" -o run --json --no-plots --worker "$CUDNN_WORKER" --worker "$TORCH_WORKER"
}

once() {
    small "replicates = 1" "rounds = 1" "warmup = 2" "iterations = 4" "$@"
}

# microseconds STATISTIC prints that figure of each point.
microseconds() {
    jq -r --arg name "$1" '[.points[] | if .status == "ok" then .[$name].value * 1e7 | round / 10 else .status end] | join(" ")' out
}
