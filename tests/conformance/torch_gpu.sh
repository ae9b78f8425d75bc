#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# The PyTorch worker's GPU path, on the stand-in for torch.cuda. No time here is a measurement.
WARM_IMPORTS=torch.fx.experimental.symbolic_shapes
# shellcheck source=tests/support/warm_python.sh
. "$SOURCE_DIR/tests/support/warm_python.sh"
DEVICE=gpu OWN_GENERATOR=yes
SPIED="exec '$CONVEXP_PYTHON' '$SOURCE_DIR/tests/conformance/spy.py' '$BUILD_DIR' gpu"
WORKER=$SPIED

needs_worker() {
    needs_torch
}

# shellcheck source=tests/conformance/suite.sh
. "$SOURCE_DIR/tests/conformance/suite.sh"

test_events_exist_before_the_first_sample_and_hold_only_the_operations() {
    spied 'timer: "auto", iterations: 2, ops_per_iter: 2, flush: "all"'
    holds '.[1].intervals_ns == [8000, 8000]'
    expect_steps mark mark fill-input fill-weights drain enqueue drain \
        flush-all drain mark enqueue enqueue mark drain flush-all drain mark enqueue enqueue mark drain
    spied 'timer: "event", sync: "none", iterations: 3'
    holds '.[1].intervals_ns == [4000, 4000, 4000]'
}

test_a_graph_is_captured_again_only_when_the_operands_move() {
    spied 'timer: "graph", iterations: 4, ops_per_iter: 3, refresh: 2, refresh_mode: "fill"'
    holds '.[1] | (.intervals_ns | unique) == [12000] and .max_error < 1e-4'
    equal "$(grep -E 'capture|replay' events | xargs)" "capture-in-a-new-pool replay replay replay replay replay"
    spied 'timer: "graph", iterations: 4, refresh: 2'
    equal "$(grep -E 'capture|replay' events | xargs)" "capture-in-a-new-pool replay replay replay capture replay replay replay"
}

test_the_gate_holds_a_batch_and_opens_before_the_wait() {
    spied 'timer: "gated", iterations: 1, ops_per_iter: 9'
    holds '.[1].intervals_ns == [36000]'
    equal "$(steps | sed 's/.* gate mark \(.* gate\)/\1/')" \
        "enqueue enqueue enqueue enqueue enqueue enqueue enqueue enqueue mark drain gate mark enqueue mark drain"
}

test_a_search_gets_a_process_of_its_own() {
    needs_worker
    small "algorithm = heuristic, search" "timer = event, gated" "replicates = 1" "rounds = 2" "iterations = 2" "warmup = 1"
    exits 0 convexp e.exp -o run --json --no-plots --set backend=w --worker "w=$WORKER"
    holds '[.points[].status] == ["ok", "ok", "ok", "ok"]'
    equal "$(sqlite3 run/run.db 'SELECT sum(fresh = "yes") FROM visits')" 2
}

run_tests
