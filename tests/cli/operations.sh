#!/usr/bin/env bash
# Transposed layers and training: their shapes, their reference and their algorithms.
# tests/conformance checks what each worker computes for them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
WARM_IMPORTS=torch.fx.experimental.symbolic_shapes
# shellcheck source=tests/support/warm_python.sh
. "$SOURCE_DIR/tests/support/warm_python.sh"

# agrees INPUT MODULES LINE...: the scripted worker's results are the reference's, in every element.
agrees() {
    needs_torch
    experiment "direction = training" "input = $1" "${@:3}"
    rm -rf saved
    exits 0 scripted "" verify e.exp --save saved
    "$CONVEXP_PYTHON" "$SOURCE_DIR/tests/cli/against_torch.py" saved/0- "(${1//x/,})" "$2" >verdict
    equal "$(cat verdict)" agrees
}

test_the_reference_agrees_with_pytorch() {
    agrees 2x4x5 "ConvTranspose1d(4, 6, 3, 3, 1, 2, groups=2), Conv1d(6, 3, 2, 2, 1, dilation=3, bias=False),
        ConvTranspose1d(3, 2, 2, 1, 0, 2, dilation=3)" \
        "transposed = yes" "filters = 6" "kernel = 3" "stride = 3" "padding = 1" "output_padding = 2" "groups = 2" "bias = yes" \
        "[then]" "filters = 3" "kernel = 2" "stride = 2" "padding = 1" "dilation = 3" \
        "[then]" "transposed = yes" "filters = 2" "kernel = 2" "output_padding = 2" "dilation = 3" "bias = yes"
    agrees 2x6x4x5 "ConvTranspose2d(6, 9, (2, 3), (3, 2), (0, 2), (2, 1), 3, True, (1, 2))" \
        "transposed = yes" "filters = 9" "kernel = 2x3" "stride = 3x2" "padding = 0x2" "output_padding = 2x1" "groups = 3" \
        "dilation = 1x2" "bias = yes"
    agrees 1x2x3x4x2 "ConvTranspose3d(2, 3, (1, 2, 3), (2, 1, 2), (0, 0, 1), (1, 0, 0), bias=False), Conv3d(3, 2, 2)" \
        "transposed = yes" "filters = 3" "kernel = 1x2x3" "stride = 2x1x2" "padding = 0x0x1" "output_padding = 1x0x0" \
        "[then]" "filters = 2" "kernel = 2" "bias = yes"
}

test_that_comparison_can_fail() {
    needs_torch
    ! (agrees 1x2x5 "ConvTranspose1d(2, 2, 3, 2, 1, 2, dilation=3, bias=False)" \
        "transposed = yes" "filters = 2" "kernel = 3" "stride = 2" "dilation = 3") 2>why || fail "another layer agreed"
    has why "is off by"
}

test_the_size_and_the_work_of_a_transposed_layer() {
    small "input = 1x8x10x10" "filters = 6" "transposed = yes" "stride = 2" "groups = 2" \
        "[case plain]" "[case padded]" "padding = 1" "output_padding = 1x0" "dilation = 2" \
        "[case same]" "kernel = 1, 4, 5" "padding = same"
    exits 0 scripted "" check e.exp --json
    holds '[.points[].output_shape[2:]] == [[21, 21], [22, 21], [20, 20], [20, 20], [20, 20]]'
    # Each of the 800 inputs meets the 9 taps of its group's 3 filters.
    holds '.points[0].flops == 2 * 800 * 9 * 3'
}

refused() {
    small "${@:2}"
    exits 2 convexp check e.exp
    has err "$1"
}

test_a_transposed_layer_that_cannot_be() {
    refused "e.exp:6:18: output_padding (2x2) must be smaller than the stride" "transposed = yes" "stride = 2" "output_padding = 2"
    refused "output_padding is only for a transposed convolution" "stride = 2" "output_padding = 1"
    refused "leaves none of its 8 positions" "transposed = yes" "padding = 4"
    refused "more than the limit" "transposed = yes" "stride = 2000000000"
    refused "a chain needs direction = forward or training" "direction = backward_data" "[then]" "filters = 1" "kernel = 1"
}

test_training_is_three_passes_over_twice_the_tensors() {
    small "direction = forward, training" "bias = yes" "[then]" "filters = 3" "kernel = 2"
    exits 0 scripted "" verify e.exp --json --save saved
    holds '.points | .[1].flops == 3 * .[0].flops and .[1].output_shape == .[0].output_shape'
    holds '[.points[].libraries | map(.pass)] == [[null, null],
        ["forward", "forward", "backward_data", "backward_weights", "backward_data", "backward_weights"]]'
    equal "$(cat saved/1-* | wc -c)" "$((2 * $(cat saved/0-* | wc -c)))"
    cmp saved/0-output.npy saved/1-output.npy
}

on_onednn() {
    needs_onednn
    exits 0 convexp verify e.exp --json --set backend=onednn "$@"
}

test_training_runs_each_pass_once_and_in_order() {
    small "direction = training" "[then]" "transposed = yes" "filters = 3" "kernel = 2"
    ONEDNN_VERBOSE=1 on_onednn
    equal "$(grep -oE 'exec,cpu,(de)?convolution,[^,]*,[a-z_]*' err | cut -d, -f3,5 | xargs)" \
        "convolution,forward_training deconvolution,forward_training deconvolution,backward_data \
deconvolution,backward_weights convolution,backward_data convolution,backward_weights"
}

# shellcheck disable=SC2016
test_each_pass_of_training_has_its_own_algorithm() {
    small "input = 1x16x8x8" "filters = 16" "layout = any" "direction = training" "algorithm = heuristic, each"
    on_onednn
    # Each point runs the one algorithm that it names, and the favourites in the other passes.
    holds '.points | (.[0].libraries | map(.algorithm)) as $favourites | length > 5 and
        (map(.libraries | map(.algorithm)) | .[1:] | length == (unique | length)) and all(.[1:][]; .status == "ok" and
        (.libraries | map(.algorithm)) == ([(.axes.algorithm | split("/")), $favourites] | transpose |
            map(if .[0] == "heuristic" then .[1] else .[0] end)))'
    on_onednn --set "algorithm=ref:any, heuristic/heuristic/nonesuch"
    holds '.points[0].libraries | map(.algorithm) == ["ref:any", "ref:any", "ref:any"]'
    holds '.points[1] | .status == "unsupported" and (.reason | startswith("backward_weights: oneDNN has no"))'
}

test_a_search_for_training_is_remembered_whole() {
    small "direction = training" "algorithm = remembered"
    on_onednn
    mv out first
    on_onednn
    holds ".points[0].implementation == $(jq .points[0].implementation first)"
    has cache/convexp/algorithms/* "algorithm: $(jq -r .points[0].implementation out)"
}

test_an_output_padding_beyond_the_stride_is_computed_or_unsupported() {
    small "transposed = yes" "dilation = 3" "output_padding = 2" "padding = 0, 1, 2" "direction = training"
    on_onednn
    holds '[.points[].status] == ["unsupported", "unsupported", "ok"] and (.points[0].reason | test("output_padding"))'
}

test_both_are_stored_and_read_back() {
    small "transposed = no, yes" "direction = training" "replicates = 2" "rounds = 1" "iterations = 2"
    measure ""
    mv out measured
    exits 0 convexp report run
    has out "transposed=no,yes"
    exits 0 convexp report run --json
    equal "$(jq -c '[.points[] | .flops, .output_shape, .libraries]' out)" "$(jq -c '[.points[] | .flops, .output_shape, .libraries]' measured)"
    holds '[.points[].output_shape[2]] == [4, 8] and .points[1].libraries[2].pass == "backward_weights"'
}

run_tests
