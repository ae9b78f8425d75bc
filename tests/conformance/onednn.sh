#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

DEVICE=cpu WORKER="exec convexp-worker-onednn" SPIED="exec '$BUILD_DIR/tests/spied_onednn'"

needs_worker() {
    needs_onednn
}

# shellcheck source=tests/conformance/suite.sh
. "$SOURCE_DIR/tests/conformance/suite.sh"

run_tests
