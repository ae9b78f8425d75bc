#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

find_torch
DEVICE=cpu WORKER="exec convexp-worker-torch"
SPIED="exec '$CONVEXP_PYTHON' '$SOURCE_DIR/tests/conformance/spy.py' '$BUILD_DIR' cpu"

needs_worker() {
    needs_torch
}

# shellcheck source=tests/conformance/suite.sh
. "$SOURCE_DIR/tests/conformance/suite.sh"

run_tests
