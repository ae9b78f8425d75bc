# Runs the real cuDNN worker, unmodified, on the stand-in. No time in these tests is a measurement.
# shellcheck shell=bash
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

STANDIN_LIBRARY=$BUILD_DIR/tests/libnvidia-ml.so.1
# Under AddressSanitizer, whose runtime would otherwise insist on being loaded first.
export ASAN_OPTIONS=verify_asan_link_order=0

needs_cudnn() {
    [ -x "$BUILD_DIR/convexp-worker-cudnn" ] || skip "built without cuDNN"
}

# on_standin STATUS SCRIPT CONVEXP-ARGUMENT... leaves the JSON in `out`.
on_standin() {
    needs_cudnn
    rm -rf run
    STANDIN=$2 exits "$1" convexp "${@:3}" --json --set "backend=${BACKEND:-cudnn}" \
        --worker "cudnn=LD_PRELOAD='$STANDIN_LIBRARY' exec convexp-worker-cudnn"
    lacks err "rule "
}

# on_gpu SCRIPT [OPTION...] runs e.exp.
on_gpu() {
    on_standin 0 "$1" e.exp -o run --no-plots "${@:2}"
}

# microseconds STATISTIC prints that figure of each point.
microseconds() {
    jq -r --arg name "$1" '[.points[] | if .status == "ok" then .[$name].value * 1e7 | round / 10 else .status end] | join(" ")' out
}
