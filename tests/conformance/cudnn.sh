#!/usr/bin/env bash
# shellcheck source=tests/gpu/harness.sh
. "$SOURCE_DIR/tests/gpu/harness.sh"

DEVICE=gpu WORKER="LD_PRELOAD='$STANDIN_LIBRARY' exec convexp-worker-cudnn"
SPIED="LD_PRELOAD='$STANDIN_LIBRARY' exec '$BUILD_DIR/tests/spied_cudnn'"
export STANDIN=op=4000

needs_worker() {
    needs_cudnn
}

# shellcheck source=tests/conformance/suite.sh
. "$SOURCE_DIR/tests/conformance/suite.sh"

run_tests
