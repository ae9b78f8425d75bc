#!/usr/bin/env bash
# The order of events in a visit, proved on the scripted back end's virtual clock.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# visit LINE... makes one measured visit of a layer that takes 4 us.
visit() {
    small "replicates = 1" "rounds = 1" "$@"
    measure "log=log ${SCRIPT:-}"
}

# The last visit's steps, from the end of its first filling to the start of its check.
steps() {
    tac log | sed '/^plan/q' | tac | grep -v '^#' | sed '/^read/,$d' | sed '1,/^drain/d' | xargs
}

# The first input value that each of the last visit's operations saw, as letters.
inputs() {
    tac log | sed '/^plan/q' | tac | awk '/^# input/ { if (!($3 in seen)) seen[$3] = sprintf("%c", 97 + n++); printf "%s", seen[$3] }'
}

nanoseconds() {
    convexp report run --samples 2>/dev/null | awk -F, 'NR > 1 { printf "%s%.0f", (NR > 2 ? " " : ""), $NF * 1e9 }'
}

test_before_a_sample_come_refresh_flush_idle_and_sync_all_untimed() {
    visit "warmup = 0" "iterations = 1" "refresh = 1" "refresh_mode = fill" "flush = all" "idle = 5ms"
    equal "$(steps)" "drain fill-input fill-weights flush-all sleep:5000000 drain enqueue drain drain"
    equal "$(nanoseconds)" 4000
}

test_spinning_and_flushing_by_address() {
    visit "warmup = 0" "iterations = 1" "flush = data" "idle = 7us" "idle_mode = spin"
    equal "$(steps)" "drain flush-data spin:7000 drain enqueue drain drain"
}

test_zero_warmup_is_none() {
    SCRIPT=first=50000 visit "warmup = 0" "iterations = 3"
    equal "$(nanoseconds)" "54000 4000 4000"
    holds '.points[0].first_call.value | near(0.100054)'
    SCRIPT=first=50000 visit "warmup = 1" "iterations = 3"
    equal "$(nanoseconds)" "4000 4000 4000"
    holds '.points[0].first_call.value | near(0.100054)'
}

test_counts_are_exact() {
    small "warmup = 7" "iterations = 5" "ops_per_iter = 3" "rounds = 4" "replicates = 2"
    measure log=log
    holds '.points[0] | .samples == 40 and .replicates == 2 and (.median.value | near(4e-6))'
    # The first process is the pilot's.
    equal "$(awk '/^open/ { n++ } /^enqueue/ { calls[n]++ } END { print n, calls[2], calls[3] }' log)" "3 88 88"
}

test_a_warmup_may_be_a_duration() {
    visit "warmup = 41us" "iterations = 1"
    equal "$(inputs)" "aaaaaaaaaaaa"
}

test_refreshes_come_before_samples_0_n_2n() {
    SCRIPT=after_fill=500 visit "warmup = 1" "iterations = 7" "refresh = 3"
    equal "$(inputs)" "abbbcccd"
    equal "$(nanoseconds)" "4500 4000 4000 4500 4000 4000 4500"
    exits 0 convexp report run --samples
    equal "$(cut -d, -f6 out | xargs)" "age 0 1 2 0 1 2 0"
}

# mode MODE INPUTS STEPS [LINE...]: the values seen, and the steps between the last two samples.
mode() {
    visit "warmup = 1" "iterations = 2" "refresh = 1" "refresh_mode = $1" "${@:4}"
    equal "$(inputs)" "$2"
    equal "$(steps | awk -F 'enqueue drain ' '{ print $3 }')" "${3:+$3 }drain "
    equal "$(nanoseconds)" "4000 4000"
}

test_each_refresh_mode() {
    mode allocate abc "allocate allocate fill-input fill-weights release release bind-new"
    mode fill abc "fill-input fill-weights"
    mode rewrite aaa "fill-input fill-weights"
    mode rotate abc "bind-new"
    mode decoy aaa "allocate allocate fill-input fill-weights release release"
    mode pause aaa "spin:2200000"
}

test_refresh_targets_and_the_pool() {
    mode fill abc "fill-input" "refresh_target = input"
    mode fill aaa "fill-weights" "refresh_target = weights"
    mode allocate abc "fill-input fill-weights bind-new" "allocator = pool"
}

test_rotation_wraps_only_beyond_the_cache() {
    visit "warmup = 0" "iterations = 20" "refresh = 1" "refresh_mode = rotate"
    # Ten sets of 1 KiB, against a cache of 4.
    equal "$(inputs)" "abcdefghijabcdefghij"
}

test_output_and_setup_are_timed_when_asked_for() {
    visit "warmup = 1" "iterations = 1" "output = allocate"
    equal "$(nanoseconds)" 104000
    visit "warmup = 1" "iterations = 1" "output = allocate" "allocator = pool"
    equal "$(nanoseconds)" 4000
    visit "warmup = 1" "iterations = 1" "setup = each"
    equal "$(nanoseconds)" 100004000
}

test_sync_on_an_asynchronous_device() {
    SCRIPT=asynchronous=1 visit "warmup = 1" "iterations = 3" "sync = each"
    equal "$(nanoseconds)" "4000 4000 4000"
    SCRIPT=asynchronous=1 visit "warmup = 1" "iterations = 3" "sync = end"
    equal "$(nanoseconds)" "10 10 11980"
    SCRIPT=asynchronous=1 visit "warmup = 1" "iterations = 3" "sync = none"
    equal "$(nanoseconds)" "10 10 10"
}

test_the_check_follows_the_samples_and_every_buffer_is_released() {
    visit "warmup = 1" "iterations = 3" "refresh = 2" "refresh_mode = decoy" "output = allocate"
    sed '1,/^read/d' log >after_the_check
    has after_the_check release
    lacks after_the_check enqueue
    equal "$(grep -c '^release' log)" "$(grep -c '^allocate' log)"
    holds '.points[0].max_error < 1e-6'
}

run_tests
