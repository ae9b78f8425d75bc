#!/usr/bin/env bash
# Bad workers, and a machine that lets the run down.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

GOOD="exec '$BUILD_DIR/tests/scripted_worker'"

# bad REASON COMMAND: beside a good worker, this one greets and then does that with its first visit.
bad() {
    small "backend = bad, good" "replicates = 2" "rounds = 1" "timeout = 3s"
    echo '{"protocol": 1, "status": "ok", "version": "bad 1", "device": "cpu", "offers": {"timer": "host", "allocator": "system"}}' >greeting
    exits 1 convexp e.exp --json --no-plots --worker "good=$GOOD" --worker "bad=read -r _ <&3; cat greeting >&3; read -r _ <&3; $2"
    holds '.complete and .points[1].replicates == 2 and .points[0].status != "ok"'
    jq -r '.points[0].reason' out >reason
    has reason "$1"
}

# shellcheck disable=SC2016
test_a_worker_that_dies_is_marked_with_its_signal_or_last_words() {
    ulimit -c 0
    bad "signal 11 (Segmentation fault)" 'kill -SEGV $$'
    bad "signal 6 (Aborted): std::bad_alloc" 'echo loading; echo std::bad_alloc >&2; kill -ABRT $$'
    bad "signal 9" 'kill -KILL $$'
    bad "signal 15" 'kill -TERM $$'
    bad "exited with status 0" 'exit 0'
    bad "exited with status 7" 'sleep 600 & exit 7'
    bad "no answer within the timeout" 'kill -STOP $$'
}

reply() {
    printf 'echo %q >&3; cat <&3' "{\"protocol\": 1, \"status\": \"ok\", $1}"
}

test_a_worker_that_talks_rubbish() {
    bad "not a protocol message" 'head -c 999 /bin/sh >&3; echo >&3; cat <&3'
    bad "a line that never ends" 'tr "\0" x </dev/zero >&3'
    bad "protocol version 2" "$(reply '"protocol": 2')"
    bad "no valid samples" "$(reply '"intervals_ns": [-1], "starts_ns": [0]')"
    bad "no valid samples" "$(reply '"intervals_ns": ["soon"], "starts_ns": [0]')"
    bad "no valid samples" "$(reply '"intervals_ns": [1, 2], "starts_ns": [0]')"
    bad "no valid samples" "$(reply '"intervals_ns": [1e308], "starts_ns": [0]')"
    bad "unknown value for 'setup'" "$(reply '"setup": "long"')"
}

test_a_worker_that_prints_without_end() {
    # shellcheck disable=SC2016
    bad "no answer within the timeout" 'while :; do head -c 20000000 /dev/zero; sleep 0.05; done'
    [ "$(wc -c <err)" -lt 400000000 ]
}

test_the_real_library_short_of_memory_costs_one_point() {
    needs_onednn
    needs_no_sanitizer
    small "backend = onednn" "batch = 1, 2000000" "replicates = 1" "rounds = 1"
    (ulimit -v 1000000 && exits 0 convexp e.exp --json --no-plots)
    holds '[.points[].status] == ["ok", "unsupported"] and (.points[1].reason | test("memory"))'
}

# A limit on the size of files fails writes as a full disk does, at a place of our choosing.
test_a_disk_that_fills_at_any_point() {
    local blocks stored=0
    small "filters = 2, 4" "replicates = 12" "rounds = 3" "iterations = 200" "warmup = 1"
    measure noise=0.1
    samples run >expected
    for blocks in 0 4 32 64 128 256 400; do
        rm -rf run
        (ulimit -f "$blocks" && scripted noise=0.1 e.exp -o run --no-plots 2>&1 >/dev/null || echo "status $?") | cat >said
        has said "status 1"
        has said "cannot write run/run."
        empty "$(find run -name '*.part*')"
        [ ! -e run/run.db ] || exits 0 convexp report run
        [ ! -e run/run.db ] || stored=$((stored + 1))
        exits 0 scripted noise=0.1 e.exp -o run --no-plots --resume
        samples run | cmp - expected
    done
    [ "$stored" -gt 0 ]
    (ulimit -f 0 && convexp plot run 2>&1 || echo "status $?") | cat >said
    has said "status 1"
    has said "cannot write"
}

test_a_read_only_directory() {
    local user=()
    small "replicates = 2" "rounds = 1"
    measure ""
    # Root may write anywhere, unless it gives that up.
    [ "$(id -u)" != 0 ] || user=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    mkdir locked && chmod a-w locked run run/*
    "${user[@]}" sh -c '! touch locked/file' 2>/dev/null || skip "this user can write anywhere"
    exits 1 "${user[@]}" convexp e.exp --set backend=w --worker "w=$GOOD" -o locked/run
    has err "Permission denied"
    exits 1 "${user[@]}" convexp e.exp --set backend=w --worker "w=$GOOD" -o locked
    has err "Permission denied"
    exits 1 "${user[@]}" convexp plot run
    exits 1 "${user[@]}" convexp explain run
    exits 0 "${user[@]}" convexp report run --html
    chmod u+w locked run
}

test_a_closed_pipe_or_descriptor() {
    small "filters = 1..400" "replicates = 1" "rounds = 1" "iterations = 1"
    { scripted "" e.exp -o run --json --no-plots 2>err || echo "$?" >status; } | head -c 1 >/dev/null
    equal "$(cat status)" 1
    has err "cannot write to standard output: Broken pipe"
    scripted "" e.exp -o other --no-plots <&- >&- 2>&- || echo "$?" >closed
    equal "$(cat closed)" 1
    for stored in run other; do
        exits 0 convexp report "$stored" --json
        holds .complete
        cmp out "$stored/summary.json"
    done
}

test_a_failing_gnuplot() {
    mkdir bin && printf '#!/bin/sh\necho "no terminal pngcairo" >&2; exit 1\n' >bin/gnuplot && chmod +x bin/gnuplot
    export PATH=$PWD/bin:$PATH
    small "replicates = 2" "rounds = 1"
    exits 0 scripted "" e.exp -o run
    has err "gnuplot failed: no terminal pngcairo"
    exits 1 convexp plot run
    has err "no terminal pngcairo"
    exits 0 convexp report run --html
    has err "no plots"
    has out "</html>"
}

# over LIMIT-NAMED CONVEXP-ARGUMENT... Processor time is capped, since wall time would make this a timed test.
over() {
    (ulimit -v 1000000 -t 5 && exits 2 convexp "${@:2}")
    has err "$1"
}

test_each_limit_is_refused_quickly_under_a_memory_cap() {
    needs_no_sanitizer
    over "limit of 1 MiB" /dev/zero
    small "batch = 1..2000000000" && over "100,000 points" e.exp
    small "batch = 1..99999" "height = 3..99999" "width = 3..99999" "seed = 1" && over "100,000" e.exp
    small "batch = 1..100000" "iterations = 1001" && over "100 million samples" e.exp
    small "refresh = 9999990..10000000" && over "100 million samples" e.exp
    # shellcheck disable=SC2046
    small "batch = 1..100000" $(printf '[then] filters=1 kernel=1 %.0s' {1..63}) && over "limit of 500,000" e.exp
    small "shapes = /dev/zero" && over "limit of 256 MiB" e.exp
    seq 100001 | sed 's/.*/ic1oc1iw&kw1/' >layers && experiment "shapes = layers" && over "100,000 points" e.exp
    truncate -s 600M big.csv && over "limit of 512 MiB" analyze big.csv
    over "limit of 512 MiB" analyze - </dev/zero
    echo '{' >big.json && truncate -s 500M big.json && over "limit of 64 MiB" analyze big.json
    { echo "n,time" && seq 100001 | sed 's/$/,1/'; } >many.csv && over "100,000" analyze many.csv
    printf "\\x93NUMPY\\x01\\x00\\x48\\x00%-72s" "{'descr':'<f4','fortran_order':False,'shape':(99999999999,99999999999)}" >big.npy
    small "data = big.npy" && over "limit of 2^30" e.exp
}

test_size_arithmetic_cannot_overflow() {
    local most=2147483647
    small "input = ${most}x${most}x${most}x${most}x$most" "filters = $most" "kernel = 1, $most" "dilation = 1, $most" \
        "padding = $most, same" "stride = 1, $most" "replicates = 1"
    exits 1 scripted "" e.exp --json --no-plots
    holds 'all(.points[]; .status == "unsupported" and (.flops == null or .flops > 1e18))'
    small "filters = $most * $most * $most"
    exits 2 convexp check e.exp
    printf '%s\n' "ic1oc1iw${most}ow${most}kw${most}sw${most}dw${most}pw$most" >layers
    experiment "shapes = layers"
    exits 2 convexp check e.exp
}

test_a_worker_cannot_take_a_name_that_means_another_back_end() {
    small "backend = mkldnn"
    exits 2 convexp e.exp --worker "mkldnn=$GOOD"
    has err "backend = mkldnn means onednn, so no worker can have that name"
}

run_tests
