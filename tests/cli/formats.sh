#!/usr/bin/env bash
# A run of each format version opens whole. Those runs are never made again.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

test_version_1_opens_whole() {
    local kept=$SOURCE_DIR/tests/formats/1
    mkdir run && cp "$kept/run.db" run/ && chmod u+w run/run.db
    equal "$(sqlite3 run/run.db 'PRAGMA user_version')" 1
    exits 0 convexp report run --samples
    # The column of outliers is the analysis's opinion, which may improve.
    awk -F, -v OFS=, '{ $(NF - 1) = ""; print }' out | cmp - "$kept/samples.csv"
    exits 0 convexp report run --json
    jq -S '{title, complete, started, machine, explanations,
        points: [.points[] | {id, axes, status, reason, backend, implementation, output_shape, flops, max_error, samples, replicates, min, max}],
        comparisons: [.comparisons[] | {point, baseline, statistic, verdict}]}' out >seen
    jq -e --slurpfile kept "$kept/stored.json" 'contains($kept[0]) and (.points | length) == ($kept[0].points | length)' seen >/dev/null
    exits 0 convexp report run --markdown
    has out "    filters = 4, 16"
    cmp run/run.db "$kept/run.db"
    needs_program gnuplot
    exits 0 convexp plot run
    [ -s run/controls.svg ]
}

# They lack columns that came later, as a released run will one day.
test_the_reference_runs_open_and_can_be_added_to() {
    local stored
    for stored in "$SOURCE_DIR"/analysis/*/; do
        exits 0 convexp report "$stored" --json
        holds '.complete and all(.points[]; .samples > 0)'
    done
    mkdir run && cp "$SOURCE_DIR/analysis/flush/run.db" run/ && chmod u+w run/run.db
    samples run >before
    exits 0 convexp explain run --set budget=1ms --no-plots
    exits 0 convexp report run --json
    holds '(.explanations | length) == 2'
    samples run | cmp - before
}

run_tests
