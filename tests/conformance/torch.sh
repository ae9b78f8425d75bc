#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

WARM_IMPORTS=torch.fx.experimental.symbolic_shapes
# shellcheck source=tests/support/warm_python.sh
. "$SOURCE_DIR/tests/support/warm_python.sh"
DEVICE=cpu WORKER="exec convexp-worker-torch"
SPIED="exec '$CONVEXP_PYTHON' '$SOURCE_DIR/tests/conformance/spy.py' '$BUILD_DIR' cpu"

needs_worker() {
    needs_torch
}

# shellcheck source=tests/conformance/suite.sh
. "$SOURCE_DIR/tests/conformance/suite.sh"

run_tests
