#!/usr/bin/env bash
# One writer at a time, also on a disk that several hosts share.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0
# With HOLD=N in its environment, the Nth worker to start waits for as long as `held` exists.
WORKER="w=echo >>started; if [ \$(wc -l <started) = \"\${HOLD:-}\" ]; then touch held; \
    while [ -e held ]; do sleep 0.02; done; fi; exec '$BUILD_DIR/tests/scripted_worker' noise=0.1"
RUN=(e.exp --set backend=w --worker "$WORKER" --no-plots)
# The pilot's worker and those of two replicates come first.
THIRD_REPLICATE=4

two_points() {
    small "filters = 2, 4" "replicates = 5" "rounds = 2" "iterations = 3" "warmup = 1"
}

# hold N COMMAND... starts it as $writer, and returns once its Nth worker waits.
hold() {
    rm -f started
    HOLD=$1 "${@:2}" >writer.out 2>writer.err &
    writer=$!
    trap 'jobs -p | xargs -r kill -9 2>/dev/null || true' EXIT
    eventually test -e held
}

let_finish() {
    rm held
    wait "$writer" || fail "the writer failed:" "$(cat writer.err)"
}

kill_writer() {
    kill -9 "$writer"
    wait "$writer" || true
    rm held
}

# node NAME SETTING sets NODE to the words that put a command on that host, with such a disk.
node() {
    NODE=(env "NODE=$1" "$2" "LD_PRELOAD=$BUILD_DIR/tests/libshared-disk.so")
}

is_refused() {
    exits 2 "$@"
    has err "another convexp is writing to"
}

has_replicates() {
    exits 0 convexp report "$1" --json
    holds "all(.points[]; .replicates == $2 and .samples == 6 * $2)"
}

is_in_doubt() {
    exits 2 "$@"
    has err "another convexp may be writing to"
}

follow_the_hint() {
    eval "$(sed -n 's/.*if it has, run: //p' err)"
}

test_every_command_that_writes_is_refused_during_a_run() {
    two_points
    exits 0 convexp "${RUN[@]}" -o finished
    exits 0 convexp "${RUN[@]}" -o shard --shard 1/1
    series 20 1 >times.txt
    hold "$THIRD_REPLICATE" convexp "${RUN[@]}" -o run
    cksum run/run.db run/run.db-wal >before
    ln -s run alias
    is_refused convexp "${RUN[@]}" -o run
    is_refused convexp "${RUN[@]}" -o run --resume
    is_refused convexp "${RUN[@]}" -o "$PWD/alias/" --resume
    is_refused convexp explain run --worker "$WORKER"
    is_refused convexp explain run/run.db --worker "$WORKER"
    is_refused convexp explain finished --worker "$WORKER" -o run
    is_refused convexp explain "${RUN[@]}" -o run
    is_refused convexp tune "${RUN[@]}" -o run
    is_refused convexp merge shard -o run
    is_refused convexp analyze times.txt --unit ms -o run
    is_refused convexp plot run
    is_refused convexp plot finished -o run
    is_refused convexp "${RUN[@]}" -o run --slurm 2
    has_replicates run 2
    cksum run/run.db run/run.db-wal | cmp - before
    let_finish
    equal "$(samples run)" "$(samples finished)"
    equal "$(cd run && echo *)" "report.html run.db summary.csv summary.json"
}

test_explain_keeps_the_run_while_its_controls_are_measured() {
    small "refresh = never, 1" "replicates = 6" "rounds = 2" "iterations = 3" "warmup = 1"
    WORKER="$WORKER after_fill=4000"
    RUN=(e.exp --set backend=w --worker "$WORKER" --no-plots)
    exits 0 convexp "${RUN[@]}" -o run
    hold 2 convexp explain run --worker "$WORKER" --no-plots
    is_refused convexp explain run --worker "$WORKER"
    is_refused convexp "${RUN[@]}" -o run --resume
    kill_writer
    exits 0 convexp "${RUN[@]}" -o run --resume
}

test_a_copy_of_a_run_in_progress_is_a_run_of_its_own() {
    two_points
    hold "$THIRD_REPLICATE" convexp "${RUN[@]}" -o run
    cp -r run copy
    exits 0 convexp "${RUN[@]}" -o copy --resume
    let_finish
    equal "$(samples copy)" "$(samples run)"
}

test_a_writer_stays_with_its_run_when_latest_moves_on() {
    local first
    two_points
    hold "$THIRD_REPLICATE" convexp "${RUN[@]}"
    kill_writer
    first=$(readlink results/e/latest)
    hold 2 convexp "${RUN[@]}" -o results/e/latest --resume
    exits 0 convexp "${RUN[@]}" --set replicates=3
    let_finish
    has_replicates "results/e/$first" 5
    has_replicates results/e/latest 3
    holds '.points[0].replicates == 3' results/e/latest/summary.json
}

# A kill just as the file is opened or closed leaves one.
test_a_journal_that_was_left_behind_stops_no_writer() {
    two_points
    exits 0 convexp "${RUN[@]}" -o run
    : >run/run.db-journal
    exits 0 convexp "${RUN[@]}" -o run --resume
    has_replicates run 5
}

test_a_reader_undoes_an_unfinished_change_only_in_a_copy() {
    two_points
    exits 0 convexp "${RUN[@]}" -o run
    samples run >before
    # With so small a cache, the change reaches the file before the commit.
    sqlite3 run/run.db "PRAGMA cache_size = 1; BEGIN; DELETE FROM visits; CREATE TABLE filler AS SELECT zeroblob(999999)" \
        ".system cp -r run cut"
    exits 1 cmp run/run.db cut/run.db
    cksum cut/* >files
    mkdir temporary
    TMPDIR=temporary samples cut | cmp - before
    cksum cut/* | cmp - files
    rmdir temporary
}

test_a_disk_without_locks_or_maps_serves_every_command() {
    local lacks
    two_points
    exits 0 convexp "${RUN[@]}" -o whole
    for lacks in locks maps; do
        node one "DISK_LACKS=$lacks"
        rm -rf run shard merged
        hold "$THIRD_REPLICATE" "${NODE[@]}" convexp "${RUN[@]}" -o run
        exits 2 "${NODE[@]}" convexp explain run --worker "$WORKER"
        has err "writing to run (process $writer on one)"
        exits 0 "${NODE[@]}" convexp report run --json
        holds '.complete == false and .points[0].replicates == 2'
        kill_writer
        if [ "$lacks" = locks ]; then
            is_in_doubt "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
            follow_the_hint
        fi
        exits 0 "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        equal "$(samples run)" "$(samples whole)"
        exits 0 "${NODE[@]}" convexp explain run --worker "$WORKER" --no-plots
        exits 0 "${NODE[@]}" convexp compare whole run
        exits 0 "${NODE[@]}" convexp "${RUN[@]}" -o shard --shard 1/1
        exits 0 "${NODE[@]}" convexp merge shard -o merged --no-plots
        has_replicates merged 5
        equal "$(sqlite3 -readonly run/run.db 'PRAGMA integrity_check')" ok
    done
}

test_where_hosts_share_their_locks_a_killed_run_resumes_on_another() {
    local mount
    two_points
    exits 0 convexp "${RUN[@]}" -o whole
    for mount in "nfs rw,local_lock=none,addr=x" "lustre rw,flock"; do
        rm -rf run
        node one "MOUNT=$mount"
        hold "$THIRD_REPLICATE" "${NODE[@]}" convexp "${RUN[@]}" -o run
        node two "MOUNT=$mount"
        # A job that the scheduler has suspended keeps its run.
        kill -STOP "$writer"
        is_refused "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        has err "process $writer on one"
        kill_writer
        exits 0 "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        equal "$(samples run)" "$(samples whole)"
    done
}

test_where_locks_stay_within_a_host_no_other_takes_over() {
    local mount
    two_points
    for mount in "nfs rw,nolock,local_lock=all" "lustre rw,localflock"; do
        rm -rf run
        node one "MOUNT=$mount"
        hold "$THIRD_REPLICATE" "${NODE[@]}" convexp "${RUN[@]}" -o run
        is_refused "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        node two "MOUNT=$mount"
        is_in_doubt "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        has err "process $writer on one"
        node two "MOUNT=nfs rw,local_lock=none"
        is_in_doubt "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        kill_writer
        node one "MOUNT=$mount"
        exits 0 "${NODE[@]}" convexp "${RUN[@]}" -o run --resume
        has_replicates run 5
    done
}

test_a_writer_whose_lock_was_removed_writes_no_more() {
    two_points
    node one DISK_LACKS=locks,maps
    hold "$THIRD_REPLICATE" "${NODE[@]}" convexp "${RUN[@]}" -o "the run"
    node two DISK_LACKS=locks,maps
    is_in_doubt "${NODE[@]}" convexp "${RUN[@]}" -o "the run" --resume
    follow_the_hint
    exits 0 "${NODE[@]}" convexp "${RUN[@]}" -o "the run" --resume
    cksum "the run"/* >before
    rm held
    ! wait "$writer" || fail "the old writer went on"
    has writer.err "has lost its lock on the run"
    cksum "the run"/* | cmp - before
    has_replicates "the run" 5
}

test_an_empty_lock_is_taken_over_and_a_link_is_not_followed() {
    two_points
    mkdir run && : >run/run.lock
    exits 0 convexp "${RUN[@]}" -o run
    echo precious >target
    ln -s ../target run/run.lock
    is_in_doubt convexp "${RUN[@]}" -o run --resume
    follow_the_hint
    exits 0 convexp "${RUN[@]}" -o run --resume
    has target precious
}

test_of_several_hosts_that_find_a_dead_writer_one_takes_over() {
    local name racers=()
    two_points
    node dead "MOUNT=nfs rw,local_lock=none"
    hold "$THIRD_REPLICATE" "${NODE[@]}" convexp "${RUN[@]}" -o run
    kill_writer
    for name in one two three four; do
        node "$name" "MOUNT=nfs rw,local_lock=none"
        "${NODE[@]}" convexp "${RUN[@]}" -o run --resume >/dev/null 2>"$name.err" ||
            has "$name.err" "another convexp is writing" &
        racers+=($!)
    done
    for name in "${racers[@]}"; do
        wait "$name"
    done
    has_replicates run 5
    equal "$(sqlite3 -readonly run/run.db 'SELECT count(*) FROM visits')" 20
}

# sbatch_that SCRIPT puts one first on PATH, which adds its arguments to `submitted`.
sbatch_that() {
    mkdir -p bin
    printf '#!/bin/sh\necho "$*" >>submitted\n%s\n' "$1" >bin/sbatch
    chmod +x bin/sbatch
    rm -rf run submitted
    PATH=$PWD/bin:$PATH
}

test_the_job_number_comes_from_the_standard_output_of_sbatch() {
    local script
    two_points
    for script in 'echo "4711;alpha"; echo "sbatch: routed to gpu" >&2' 'echo 4711; echo 99 >&2' \
        'echo "12 hours are left"; echo 4711; echo "3 jobs are queued"' \
        'echo "Submitted batch job 4711"' 'seq 50000 >&2; echo 4711'; do
        sbatch_that "$script"
        exits 0 convexp "${RUN[@]}" --slurm 2 -o run --json
        holds '.array_job | tostring == "4711"'
        has submitted "afterany:4711 "
    done
    sbatch_that 'echo 4711 >&2'
    exits 1 convexp "${RUN[@]}" --slurm 2 -o run
    has err "no job number"
    sbatch_that 'echo "sbatch: error: no such partition" >&2; echo "have a nice day"; exit 1'
    exits 1 convexp "${RUN[@]}" --slurm 2 -o run
    has err "no such partition"
}

test_a_requeued_task_takes_over_its_lock_on_any_disk() {
    two_points
    sbatch_that 'echo 4711'
    exits 0 convexp "${RUN[@]}" --slurm 1 -o run
    export SLURM_ARRAY_TASK_ID=1
    hold "$THIRD_REPLICATE" sh run/slurm/shard.sh
    kill_writer
    printf 'holder: process 1 on other\nreach: only other\n' >run/shards/1/run.lock
    exits 2 sh run/slurm/shard.sh
    exits 0 env SLURM_RESTART_COUNT=1 sh run/slurm/shard.sh
    has_replicates run/shards/1 5
}

run_tests
