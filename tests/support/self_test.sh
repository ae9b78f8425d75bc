#!/usr/bin/env bash
# The harness itself: each check must be able to fail, above all when it is given nothing.
# shellcheck disable=SC2016 # the tests in quotes are expanded when they run
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# tap BODY... runs a file with one test for each body, and leaves what it prints in `tap`.
tap() {
    local number=100 body
    {
        echo '. "$SOURCE_DIR/tests/support/harness.sh"'
        for body; do
            printf 'test_%d() {\n%s\n}\n' $((++number)) "$body"
        done
        echo run_tests
    } >inner.sh
    ONLY=${INNER_ONLY:-} bash inner.sh >tap
}

# These two use none of the checks that they test.
passes() {
    tap "$@"
    [ "$(grep -c '^ok [0-9]* - [0-9]*$' tap)" = $# ] || { cat tap && exit 1; }
}

fails() {
    tap "$@"
    [ "$(grep -c '^not ok' tap)" = $# ] || { cat tap && exit 1; }
}

test_holds_wants_one_document_and_exactly_true() {
    passes 'echo "{\"a\": 1}" >out; holds ".a == 1"' 'echo 2 >other; holds ". == 2" other'
    fails 'holds true' ': >out; holds true' 'echo " " >out; holds true' 'echo 1 1 >out; holds true' 'echo "{" >out; holds true' \
        'echo 1 >out; holds ". == 2"' 'echo 1 >out; holds .' 'echo 1 >out; holds empty' 'echo 1 >out; holds "false, true"' \
        'echo 1 >out; holds "true ("'
}

test_all_fails_over_nothing() {
    passes 'echo [1, 2] >out; holds "all(.[]; . > 0) and all(. > 0) and all and (all(. > 1) | not)"' \
        'echo [] >out; holds "none(.[]; . > 0)"'
    fails 'echo [] >out; holds "all(.[]; true)"' 'echo [] >out; holds "all(true)"' 'echo [] >out; holds all' \
        'echo [1] >out; holds "all(.[] | select(. > 1); true)"' 'echo [1] >out; holds "all(empty)"' \
        'echo [1, 2] >out; holds "all(. < 2)"' 'echo [1, 2] >out; holds "none(.[]; . == 2)"'
}

test_a_missing_figure_is_neither_small_nor_large() {
    passes 'echo 2 >out; holds "[(1, 2, 3) as \$n | . < \$n, . <= \$n, . > \$n, . >= \$n] ==
        [false, false, true, true, false, true, false, true, true, true, false, false]"' 'echo 0.3 >out; holds "near(0.1 + 0.2)"'
    fails 'echo {} >out; holds ".a < 1"' 'echo {} >out; holds ".a <= .b"' 'echo {} >out; holds "1 > .a"' \
        'echo {} >out; holds "1 >= .a"' 'echo {} >out; holds ". > 1"' 'echo 0 >out; holds "nan < ."' \
        'echo {} >out; holds ".a | near(0)"' 'echo 1.00001 >out; holds "near(1)"'
}

test_has_and_lacks_want_a_file_and_one_line_of_text() {
    passes 'echo a.c >f; has f a.c; lacks f abc' ': >f; lacks f a'
    fails 'has f a' 'lacks f a' 'lacks . a' 'echo abc >f; has f a.c' 'echo abc >f; lacks f b' 'echo a >f; has f ""' \
        "echo a >f; has f $'a\\nb'" 'echo a >f; has f a b'
}

test_nothing_is_equal_to_nothing() {
    passes 'equal "a b" "a b"' 'empty "$(true)"'
    fails 'equal a b' 'equal a "*"' 'equal "$(true)" "$(true)"' 'equal a a b' 'empty a' 'empty "$(false)"'
}

test_a_failure_counts_wherever_it_happens() {
    passes 'false || true' 'if (fail why); then false; fi' 'exits 3 sh -c "exit 3"'
    fails 'false; true' 'equal "$(echo a; false)" a' 'equal "$(false; echo a)" a' ': "$(has f a)"' 'cat <(fail why)' \
        'f() { false; }; f | cat' 'exits 0 false' 'exit 77' ': "$(false)"; skip why'
}

test_other_helpers_refuse_nothing_too() {
    fails ': >out; jq . out' 'jq . out' 'samples absent | cmp - <(samples absent)'
}

test_a_skip_gives_its_reason() {
    tap 'needs_program nonesuch; false' 'found=$(skip "from within"); false'
    has tap "ok 1 - 101 # SKIP nonesuch is not installed"
    has tap "ok 2 - 102 # SKIP from within"
    lacks tap "not ok"
}

test_a_failure_says_where_and_why_and_each_test_has_a_time() {
    tap 'equal a b' false
    has tap "# expected: b"
    has tap "# inner.sh:6: status 1 from: false"
    equal "$(grep -cE '^# time: [0-9.]+ s, [0-9.]+ user, [0-9.]+ system: inner.sh/10[12]$' tap)" 2
}

test_a_file_without_tests_is_an_error_unless_they_were_filtered_out() {
    tap
    has tap "Bail out!"
    INNER_ONLY=nonesuch tap false
    equal "$(cat tap)" 1..0
}

test_small_replaces_only_the_defaults_above_the_first_section() {
    small "kernel= 1" "input_size = 2" "[then]" "filters = 9"
    equal "$(xargs -d '\n' <e.exp)" "input = 1x2x6x6 filters = 4 kernel= 1 input_size = 2 [then] filters = 9"
}

test_every_test_is_run() {
    local file
    cd "$SOURCE_DIR" || exit
    for file in tests/{cli,conformance,gpu}/*.sh; do
        grep -qwF "$file" tests/local.mk tests/*/local.mk || fail "no local.mk lists $file"
        # A second function of one name would silently replace the first.
        empty "$(sed -n 's/^\(test_[a-z0-9_]*\).*/\1/p' "$file" | sort | uniq -d)"
        [[ $file = */harness.sh || $file = */suite.sh ]] || equal "$(tail -n 1 "$file")" run_tests
    done
}

# `set -e` passes over a command that begins with !, and over the first of two that && joins.
# Either is a check only as a function's last command, or with || after it.
test_no_check_is_written_so_that_its_failure_is_ignored() {
    cd "$SOURCE_DIR" || exit
    empty "$(awk 'suspect && $0 !~ /^ *}$/ { print suspect }
        { suspect = /^ *(! |\[\[? .* \]\]? && (\[|has |lacks |holds |equal |grep |cmp ))/ && !/\|\||\\$/ ? FILENAME ":" FNR : "" }' \
        tests/{cli,conformance,gpu,support}/*.sh)"
}

run_tests
