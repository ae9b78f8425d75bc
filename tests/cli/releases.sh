#!/usr/bin/env bash
# What release c479ee4 stored and offered still works. tests/releases/c479ee4 has its files.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

RELEASE=$SOURCE_DIR/tests/releases/c479ee4
STRICT='exec jq -c --unbuffered -f worker.jq'
OLD_WORKER="old=$STRICT <&3 >&3"

copy_release() {
    cp -r "$RELEASE/." . && chmod -R u+w .
}

# opens_whole DIRECTORY: every sample and every stored figure is there, and the file is untouched.
opens_whole() {
    exits 0 convexp report "$1" --samples
    # The column of outliers is the analysis's opinion, which may improve.
    equal "$1: $(awk -F, -v OFS=, '{ $(NF - 1) = ""; print }' out | cksum)" "$1: $(cat "$1/samples.cksum")"
    exits 0 convexp report "$1" --json
    jq -cS -f whole.jq out >seen
    diff <(jq 'del(.ratios)' "$1/whole.json") <(jq 'del(.ratios)' seen) || fail "$1 reads differently"
    # A better estimator may move a ratio, but not far.
    jq -se '[.[].ratios] | (.[0] | length) == (.[1] | length) and all(transpose[]; .[0] / .[1] | log | fabs < 0.02)' \
        "$1/whole.json" seen >/dev/null || fail "$1 has other ratios"
    exits 0 convexp report "$1" --markdown
    cmp "$1/run.db" "$RELEASE/$1/run.db"
}

test_its_runs_open_whole() {
    local run
    copy_release
    for run in finished explained interrupted imported shard-1 shard-2; do
        opens_whole "runs/$run"
    done
}

test_its_runs_from_a_real_gpu_open_whole() {
    local run
    copy_release
    equal "$(find h200 -name run.db | wc -l)" 14
    for run in h200/*; do
        opens_whole "$run"
    done
}

test_its_sentences_are_read_as_records() {
    exits 0 convexp report "$RELEASE/h200/layout_f16" --json
    holds '.explanations[0] | .ruled_out == ["work", "clocks", "cache", "idle", "launch", "implementation"] and .left_open == []'
    holds '.points[0] | .libraries == [{library: "cuDNN", version: "9.19.0", algorithm: .implementation, pass: null}] and .kernels == null'
    exits 0 convexp report "$RELEASE/h200/refresh_explain_torch" --json
    holds '.points[0].libraries == [{library: "cuDNN", version: null, algorithm: null, pass: null}] and (.explanations[0].left_open | length) > 1'
    exits 0 convexp report "$RELEASE/h200/chain" --json
    holds '.points[0] | (.libraries | length) > 1 and (.libraries | map(.algorithm) | join(", then ")) == .implementation'
}

test_two_replicates_give_no_absurd_interval() {
    exits 0 convexp report "$RELEASE/h200/graph_refresh"
    has out "too few replicates to tell it"
    ! grep -E '[0-9]{6,}(\.[0-9])?%| min[],]' out || fail "it prints an interval that means nothing"
}

test_its_runs_are_drawn() {
    needs_program gnuplot
    copy_release
    exits 0 convexp plot runs/explained
    exits 0 convexp plot h200/resnet50
    [ -s runs/explained/controls.svg ] && [ -s h200/resnet50/share.svg ]
}

test_its_interrupted_run_resumes_to_the_same_end() {
    copy_release
    exits 0 convexp sweep.exp --worker "$OLD_WORKER" -o runs/interrupted --resume --no-plots --json
    holds '.complete and all(.points[]; .replicates == 6)'
    # The three finished replicates were kept, and only the two visits of the fourth were made again.
    equal "$(sqlite3 runs/interrupted/run.db "SELECT count(*), sum(abandoned = 'yes') FROM visits")" "98|2"
    equal "$(samples runs/interrupted)" "$(samples runs/finished)"
}

test_its_shards_merge_with_each_other_and_with_a_new_one() {
    copy_release
    exits 0 convexp merge runs/shard-1 runs/shard-2 -o old --no-plots
    equal "$(samples old)" "$(samples runs/finished)"
    exits 0 convexp sweep.exp --worker "$OLD_WORKER" --shard 2/2 -o second --no-plots
    exits 0 convexp merge runs/shard-1 second -o mixed --no-plots
    equal "$(samples mixed)" "$(samples runs/finished)"
}

test_its_runs_can_be_explained_and_compared_with_new_ones() {
    copy_release
    samples runs/finished >before
    exits 0 convexp explain runs/finished --worker "$OLD_WORKER" --no-plots
    exits 0 convexp report runs/finished --json
    holds '(.explanations | length) == 4 and all(.explanations[]; .controls != []) and .explanations[-1].cause == "work"'
    samples runs/finished | cmp - before
    exits 0 convexp sweep.exp --worker "$OLD_WORKER" -o new --no-plots
    exits 0 convexp compare "$RELEASE/runs/finished" new --json
    holds '(.comparisons | length) == 8 and .setting_changes == [] and all(.comparisons[]; .ratio.value == 1)'
}

test_its_remembered_searches_are_found() {
    copy_release
    exits 0 convexp remembered.exp --worker "old=tee -a requests <&3 | $STRICT >&3" -o run --no-plots --json
    holds '[.points[].implementation] == ["quick", "quick"]'
    lacks requests '"algorithms"'
    diff -r cache/convexp/algorithms "$RELEASE/cache/convexp/algorithms"
}

test_a_worker_written_for_it_is_sent_what_it_always_was() {
    copy_release
    exits 0 convexp every_key.exp --worker "old=tee -a requests <&3 | $STRICT >&3" -o run --no-plots --json
    # That worker says that it has no bf16.
    holds '[.points[] | select(.status != "ok") | [.status, .axes.dtype]] == [["unsupported", "bf16"]]'
    jq -cS 'select(.request == "hello" or .visit.verify) | del(.first_cpu)' requests | sort -u | diff - requests.json
}

test_a_worker_written_for_it_is_never_sent_a_later_key_or_value() {
    copy_release
    small "backend = old" "[case plain]" "transposed = no" "[case transposed]" "transposed = yes" "[case training]" "direction = training"
    exits 0 convexp verify e.exp --worker "old=tee -a requests <&3 | $STRICT >&3" --json
    holds '[.points[] | .reason // .status | sub(" [(].*"; "")] == ["ok", "old has no transposed = yes", "old has no direction = training"]'
    lacks requests transposed
    lacks requests training
}

test_its_commands_flags_fields_columns_and_exit_statuses_remain() {
    needs_program gnuplot
    copy_release
    ./interface >today
    equal "$(grep -vxFf today interface.txt)" ""
}

# Some are older than the release, and lack some of its columns.
test_the_reference_runs_open_and_can_be_added_to() {
    local stored
    for stored in "$SOURCE_DIR"/analysis/*/{,cpu/}run.db; do
        exits 0 convexp report "${stored%/*}" --json
        holds '.points | length > 1 and all(.[]; .samples > 0)'
    done
    mkdir run && cp "$SOURCE_DIR/analysis/flush/run.db" run/ && chmod u+w run/run.db
    samples run >before
    exits 0 convexp explain run --set budget=1ms --no-plots
    exits 0 convexp report run --json
    holds '(.explanations | length) == 2'
    samples run | cmp - before
}

run_tests
