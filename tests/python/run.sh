#!/usr/bin/env bash
# The PyTorch worker's logic, tested by pytest in one process. Each of its tests is reported in TAP.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
find_torch

skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

[ "$CONVEXP_PYTHON" != absent ] || skip_all "no Python here has PyTorch"
"$CONVEXP_PYTHON" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("pytest"))' ||
    skip_all "$CONVEXP_PYTHON has no pytest"
! grep -q libasan "$BUILD_DIR/convexp" || skip_all "Python cannot load a library with a sanitizer"

PYTHONPATH=$SOURCE_DIR/tests/python PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$CONVEXP_PYTHON" -m pytest \
    -p report_in_tap -p no:cacheprovider --tb=short --basetemp "$SCRATCH/tests" "$SOURCE_DIR/tests/python" 9>&1 >"$SCRATCH/log"
# A failed test has been reported, and with ONLY there may be no test at all.
[[ $? =~ ^[015]$ ]] || fail "$(cat "$SCRATCH/log")"
