#!/usr/bin/env bash
# Planted effects, and what each timer and control makes of them. A launch takes 5 us, a graph's 3,
# and waking from a wait 2.
# shellcheck source=tests/gpu/harness.sh
. "$SOURCE_DIR/tests/gpu/harness.sh"
fork_cudnn_workers

test_each_timer_sees_its_own_part_of_the_launch() {
    once "timer = host, event, gated, graph, kernel, auto"
    on_gpu "op=20000"
    equal "$(microseconds median)" "27 25 20 23 20 25"
    equal "$(microseconds dispatch)" "5 5 5 3 5 5"
}

test_the_floors_of_an_h200() {
    needs_cudnn
    STANDIN=h200=1 LD_PRELOAD=$STANDIN_LIBRARY exits 0 convexp-spin-check
    equal "$(awk '$1 == "10.00" { for (i = 2; i <= 6; i++) printf "%.1f ", $i }' out)" "22.6 18.2 14.1 13.2 10.6 "
    for fault in event=9000 spin_floor=3000; do
        STANDIN="h200=1 $fault" LD_PRELOAD=$STANDIN_LIBRARY exits 1 convexp-spin-check
    done
}

test_a_new_graph_is_replayed_once_untimed_and_leaves_the_refresh_its_effect() {
    once "timer = graph" "refresh = never, 1" "refresh_mode = allocate, rotate" "statistic = first"
    on_gpu "op=20000 first_replay=14000"
    equal "$(microseconds first)" "23 23 23 23"
    on_gpu "op=20000 first_replay=14000 evicts=6000" --set refresh_mode=allocate,rotate,fill
    equal "$(microseconds first)" "23 23 23 29 29 29"
}

test_more_operations_hide_the_launch_unless_the_host_is_the_slower() {
    once "timer = event, gated, graph" "ops_per_iter = 10, 1000"
    on_gpu "op=20000"
    equal "$(microseconds median)" "20.5 20 20 20 20.3 20"
    on_gpu "op=2000"
    equal "$(microseconds median)" "5.2 5 2 2 2.3 2"
}

test_sync() {
    once "timer = host, event" "sync = each, end, none" "baseline = sync=each"
    on_gpu "op=20000"
    equal "$(microseconds median)" "27 5.1 5.1 25 20 20"
    equal "$(microseconds mean)" "27 21.7 5.1 25 21.3 21.3"
    holds '[.comparisons[].verdict] == ["invalid", "invalid", "inconclusive", "invalid"]'
}

test_a_slow_call_after_a_refresh_is_measured_and_the_controls_remove_it() {
    once "timer = gated" "refresh = 2" "refresh_mode = allocate, fill, rewrite, decoy, rotate, pause" "allocator = pool, system"
    on_gpu "op=20000 after_fill=6000"
    equal "$(jq -r '[.refresh_costs[].seconds.value * 1e6 | round] | join(" ")' out)" "6 6 6 6 6 6 6 6 0 0 0 0"
}

test_a_cold_l2() {
    once "timer = event, gated, graph" "flush = none, data, all"
    on_gpu "op=20000 cold=9000"
    equal "$(microseconds median)" "25 34 34 20 29 29 23 32 32"
}

test_the_first_call() {
    once "statistic = first" "timer = event, gated"
    on_gpu "op=20000 first=1000000" --set warmup=0,1
    equal "$(microseconds first)" "1025 unsupported 25 20"
    holds '.points[2].first_call.value > 1.02e-3'
}

test_allocating_the_output_is_free_from_the_pool() {
    once "output = allocate" "timer = event, gated, graph" "ops_per_iter = 2" "[then]" "filters = 4" "kernel = 1"
    on_gpu "op=20000"
    equal "$(microseconds median)" "42.5 40 41.5"
}

test_what_is_asked_for_may_lie_between_the_events() {
    once "[case system]" "output = allocate" "allocator = system" "[case plans]" "setup = each" "ops_per_iter = 3"
    # Long calls, since each makes a real plan, and a trace begins with 50 ms of them.
    on_gpu "busy_intervals=1 op=5000000"
    holds 'all(.points[]; .status == "ok")'
}

test_the_gate_cannot_deadlock() {
    local chain=()
    once "timer = gated"
    on_standin 1 "blocking=1" e.exp --no-plots
    holds '.points[0].reason | test("the gate gave up")'
    for _ in $(seq 30); do chain+=("[then]" "filters = 4" "kernel = 1"); done
    once "timer = gated, graph" "${chain[@]}"
    on_gpu "op=1000"
    equal "$(microseconds median)" "unsupported 34"
}

run_tests
