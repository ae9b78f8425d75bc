# A worker written from docs/protocol.md of release c479ee4, as strict as that page allows: it
# refuses any member, key or value that the page does not name, and a request that lacks one.
# It stands for other people's workers, so it must never learn anything newer.
# Its times are made up: 1 us for each filter, and a little noise that follows from the seed.
# Run it as: jq -c --unbuffered -f worker.jq <&3 >&3

def known: {
    hello: ["request", "protocol", "first_cpu", "process"],
    algorithms: ["request", "settings", "layers"],
    visit: ["request", "settings", "layers", "visit"],
    process: ["backend", "device", "threads", "pin", "isa", "ftz", "env"],
    wishes: ["seed", "time_limit", "verify", "evidence", "save_prefix"],
    layer: ["input", "filters", "groups", "kernel", "stride", "dilation", "padding", "padding_end",
        "bias", "algorithm"],
    settings: ["direction", "dtype", "layout", "reorder", "algorithm", "tf32", "deterministic",
        "workspace_limit", "mode", "grad", "data", "weights", "refresh", "refresh_target",
        "refresh_mode", "allocator", "warmup", "warmup_time", "iterations", "ops_per_iter", "flush",
        "sync", "timer", "idle", "idle_mode", "output", "setup"]
};

def choices: {
    direction: ["forward", "backward_data", "backward_weights"],
    timer: ["auto", "host", "event", "gated", "graph", "profiler"]
};

def complaints($names):
    ((keys - $names)[] | "unknown key \(.)"), (($names - keys)[] | "the request lacks \(.)");

def refusals:
    complaints(known[.request] // []),
    (.process // empty | complaints(known.process)),
    (.visit // empty | complaints(known.wishes)),
    (.layers // [] | .[] | complaints(known.layer)),
    (.settings // empty | complaints(known.settings),
        (. as $settings | choices | to_entries[] | select([$settings[.key]] - .value != [])
            | "unknown value for \(.key)"));

def visit:
    (.layers[0].algorithm // "plain") as $algorithm
    | (([.layers[].filters] | add) * (if $algorithm == "quick" then 500 else 1000 end)
        + (if .settings.flush == "none" then 0 else 2000 end)) as $ns
    | (.visit.seed % 9973 + $ns / 500) as $seed
    | .settings.ops_per_iter as $calls
    | {
        intervals_ns: [range(.settings.iterations) | ($ns + ($seed + 3) * (. + 7) % 41) * $calls],
        starts_ns: [range(.settings.iterations) | . * ($ns + 50) * $calls],
        implementation: $algorithm,
        setup: 1e-4,
        wall: 1e-3,
        max_error: 0
    };

{protocol: 1} + (
    [refusals] as $reasons
    | if $reasons != [] then {status: "unsupported", reason: $reasons[0]}
    elif .request == "hello" and .protocol != 1 then {status: "failed", reason: "another protocol"}
    elif .request == "hello" then {status: "ok", version: "made up 1", device: "cpu",
        device_name: "no processor", threads: .process.threads, facts: {flavour: "strict"},
        supports: {dtype: "f32 f16", bias: "no"}}
    elif .request == "algorithms" then {status: "ok", algorithms: ["plain", "quick"]}
    else {status: "ok"} + visit end)
