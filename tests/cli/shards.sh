#!/usr/bin/env bash
# --shard and merge.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# shard I/N [SCRIPT [OPTION...]] stores it in sI.
shard() {
    exits 0 scripted "noise=0.05 ${2:-}" e.exp --shard "$1" -o "s${1%/*}" --no-plots "${@:3}"
}

test_merged_shards_are_the_whole_run() {
    local count number
    small "filters = 2, 4, 6" "flush = none, data" "replicates = 4" "rounds = 2" "iterations = 3" "warmup = 1"
    measure noise=0.05
    mv out whole
    for count in 1 5 13; do
        rm -rf s? s?? merged
        for number in $(seq "$count"); do
            shard "$number/$count"
            # Whatever it visits, it visits together with the point that it is compared with.
            equal "$(sqlite3 "s$number/run.db" 'SELECT count(*) FROM (SELECT 1 FROM visits GROUP BY replicate, round, point / 2 HAVING count(*) != 2)')" 0
        done
        exits 0 convexp merge -o merged s[0-9]* --json --no-plots
        equal "$(samples merged)" "$(samples run)"
        equal "$(jq -c '.complete, .comparisons' out)" "$(jq -c '.complete, .comparisons' whole)"
    done
}

test_every_shard_follows_the_same_plan_on_any_machine() {
    small "flush = none, data" "algorithm = search"
    shard 1/2 "op=1000 log=log"
    shard 2/2 "op=900000 log=second"
    has log algorithms
    lacks second algorithms
    equal "$(sqlite3 s1/run.db 'SELECT warmup, iterations, rounds, replicates, layers.algorithm FROM points, method, layers')" \
        "$(sqlite3 s2/run.db 'SELECT warmup, iterations, rounds, replicates, layers.algorithm FROM points, method, layers')"
    exits 0 convexp merge s1 s2 --json --no-plots
    holds 'all(.points[]; .replicates == 10)'
    [ -f results/e/latest/report.html ]
}

# The second shard begins its search first, and finishes it after the other has stored its winner.
test_shards_that_search_at_the_same_time_take_one_winner() {
    local slower
    small "backend = w" "algorithm = search" "replicates = 2" "rounds = 1"
    cp "$SOURCE_DIR/tests/releases/worker.jq" .
    sed 's/== "quick" then 500/== "plain" then 500/' worker.jq >other.jq
    touch hold
    convexp e.exp --shard 2/2 -o s2 --no-plots --worker "w=while read -r line; do \
        case \$line in *algorithms*) touch held; while [ -e hold ]; do sleep 0.02; done ;; esac; \
        printf '%s\n' \"\$line\"; done <&3 | jq -c --unbuffered -f other.jq >&3" >/dev/null &
    slower=$!
    eventually test -e held
    exits 0 convexp e.exp --shard 1/2 -o s1 --no-plots --worker "w=exec jq -c --unbuffered -f worker.jq <&3 >&3"
    rm hold
    wait "$slower"
    equal "$(for run in s1 s2; do sqlite3 "$run/run.db" 'SELECT algorithm FROM layers'; done | xargs)" "quick quick"
}

test_merge_refuses_strangers_and_repeats_and_names_what_is_missing() {
    small "flush = none, data" "replicates = 3" "rounds = 1"
    shard 1/3
    shard 3/3
    cp -r s1 copy
    exits 2 convexp merge -o merged s1 s3 copy
    has err "shard 1 is given twice"
    shard 2/3 "" --set seed=2
    exits 2 convexp merge -o merged s1 s2 s3
    has err "different experiments"
    rm -r s2
    measure ""
    exits 2 convexp merge -o merged s1 run
    has err "not a shard"
    exits 1 convexp merge -o merged s1 s2 s3
    has err "shard 2/3 is missing"
    [ ! -e merged ]
    eval "$(sed -n 's/^to finish: //p' err)" >/dev/null 2>&1
    exits 3 convexp merge -o merged s1 s2 s3 --no-plots --fail-on same,inconclusive
    exits 2 convexp merge -o merged s1 s2 s3
    for bad in 0/3 4/3 1 1/0 1/3x; do
        exits 2 scripted "" e.exp --shard "$bad"
    done
}

test_the_absolute_times_of_unlike_machines_are_never_pooled() {
    small "filters = 4, 8" "replicates = 6" "rounds = 1" "iterations = 3"
    shard 1/3 "noise=0 op=9000 torch=1"
    shard 2/3 noise=0
    shard 3/3 noise=0
    exits 0 convexp merge -o merged s1 s2 s3 --json --no-plots
    holds '.points[0] | .replicates == 4 and (.mean.value | near(4e-6)) and (.max | near(4e-6))'
    holds '(.comparisons[0].ratio.value | near(2)) and (.warnings[0] | test("2 unlike machines")) and (.machine["other_machine.1"] | test("PyTorch"))'
    equal "$(convexp report merged --samples 2>/dev/null | cut -d, -f3 | sort | uniq -c | xargs)" "24 0 12 1 1 machine"
}

test_a_failure_in_one_shard_is_a_failure_of_the_run() {
    small "filters = 4, 8" "replicates = 2" "rounds = 1"
    shard 1/2
    exits 1 scripted crash=8 e.exp --shard 2/2 -o s2 --no-plots
    exits 1 convexp merge -o merged s1 s2 --json --no-plots
    holds '[.points[].status] == ["ok", "failed"]'
}

run_tests
