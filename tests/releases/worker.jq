# A worker written from docs/protocol.md of release 0aefc58, as strict as that page allows. It refuses
# a request that has a member which it does not know, or that lacks a key which it offers.
# It stands for other people's workers, so it must never learn anything newer.
# Its times are made up: 1 us for each filter, and a little noise that follows from the seed.
# Run it as: jq -c --unbuffered -f worker.jq <&3 >&3

def process_offers: {device: "*", threads: "*", pin: "no yes", isa: "*", ftz: "no yes"};

def layer_offers: {groups: "*", stride: "*", dilation: "*", padding: "*", padding_end: "*", bias: "no yes"};

def settings_offers: {
    direction: "forward backward_data backward_weights", dtype: "f32 f16", layout: "nchw nhwc any",
    reorder: "no data weights all", tf32: "no yes", deterministic: "no yes", workspace_limit: "*",
    mode: "eager compile", grad: "no yes", data: "*", weights: "*", refresh: "*",
    refresh_target: "both input weights", refresh_mode: "allocate fill rewrite rotate decoy pause",
    allocator: "pool system", ops_per_iter: "*", flush: "none data all", sync: "each end none",
    timer: "host event gated graph profiler", idle: "*", idle_mode: "sleep spin",
    output: "reuse allocate", setup: "once each"
};

def members: {
    hello: ["request", "protocol", "first_cpu", "process"],
    algorithms: ["request", "settings", "layers"],
    visit: ["request", "settings", "layers", "tensors", "visit"]
};

def complaints($names):
    ((keys - $names)[] | "unknown key \(.)"), (($names - keys)[] | "the request lacks \(.)");

def refusals:
    complaints(members[.request] // []),
    (.process // empty | complaints(["backend", "env"] + (process_offers | keys))),
    (.visit // empty | complaints(["seed", "time_limit", "verify", "evidence", "save_prefix"])),
    (.layers // [] | .[] | complaints(["input", "filters", "kernel", "algorithm"] + (layer_offers | keys))),
    (.settings // empty |
        complaints(["algorithm", "warmup", "warmup_time", "iterations"] + (settings_offers | keys)));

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
        libraries: [{library: "made up", version: "1", algorithm: $algorithm}],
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
        offers: (process_offers + layer_offers + settings_offers)}
    elif .request == "algorithms" then {status: "ok", algorithms: ["plain", "quick"]}
    else {status: "ok"} + visit end)
