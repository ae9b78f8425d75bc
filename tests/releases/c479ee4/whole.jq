# What a stored run holds, from `convexp report --json`. Intervals, findings and wording are the
# analysis's opinion, which may improve, so they are left out. The ratios are checked apart.
{
    title, complete, started, ending, elapsed, rounds, threshold, confidence, machine,
    points: [.points[] | {id, axes, status, reason, backend, device, implementation, output,
        output_shape, flops, memory, count, warmup, iterations, max_error, samples, replicates, min, max,
        setup, clock_mhz, median: .median.value}],
    comparisons: [.comparisons[] | {point, baseline, parts, statistic, verdict}],
    explanations: [.explanations[] | {point, baseline, finding, cause, share, vanished, text,
        controls: [.controls[] | {set, tests, ratio, uncontrolled, share, outcome, run}]}],
    ratios: [(.comparisons, .refresh_costs, .network_comparisons)[].ratio.value]
}
