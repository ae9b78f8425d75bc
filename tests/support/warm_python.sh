# Sourced by a test file that starts the PyTorch worker many times; warm_python.py says how it helps.
# WARM_IMPORTS may name more of startup.py's SLOW_IMPORTS that several of the file's workers need.
# shellcheck shell=bash

find_torch
REAL_PYTHON=$CONVEXP_PYTHON
if [ "$REAL_PYTHON" != absent ]; then
    CONVEXP_PYTHON=$("$REAL_PYTHON" "$SOURCE_DIR/tests/support/warm_python.py" "$BUILD_DIR" "$SCRATCH" $$ "${WARM_IMPORTS:-}")
fi
WARM_PYTHON=$CONVEXP_PYTHON

# For the rest of one test, each worker is started and forked as it is for a user.
use_real_processes() {
    CONVEXP_PYTHON=$REAL_PYTHON
}

# Only the next worker is a real one, which hands over a template. Each start adds a line to `starts`.
use_one_real_process() {
    rm -f starts
    # shellcheck disable=SC2016
    printf '#!/bin/sh\npython=%q; [ -e starts ] || python=%q; echo >>starts; exec "$python" "$@"\n' \
        "$WARM_PYTHON" "$REAL_PYTHON" >counting-python
    chmod +x counting-python
    CONVEXP_PYTHON=$PWD/counting-python
}
