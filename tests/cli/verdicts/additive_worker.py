"""A worker on which a chain takes exactly the sum of its layers. Usage: additive_worker.py SKEW

Each layer's time leans to the slow side by itself, so the medians do not add up.
"""

import itertools
import json
import os
import random
import sys

SKEW = float(sys.argv[1])
OFFERS = {"timer": "host", "allocator": "system"}


def time_layer(layer, noise):
    return 1e4 * layer["filters"] * (1 + noise.gauss(0, 0.005) + noise.expovariate(1 / SKEW))


def visit(request):
    layers = request["layers"]
    noise = random.Random(f"{request['visit']['seed']} {len(layers)} {next(visits)}")
    times = [
        round(sum(time_layer(layer, noise) for layer in layers))
        for _ in range(request["settings"]["iterations"])
    ]
    return {"intervals_ns": times, "starts_ns": [0, *itertools.accumulate(times[:-1])]}


visits = itertools.count()
for line in os.fdopen(3):
    request = json.loads(line)
    hello = {"version": "additive", "device": "cpu", "threads": 1, "offers": OFFERS}
    reply = hello if request["request"] == "hello" else visit(request)
    os.write(3, json.dumps({"protocol": 1, "status": "ok", **reply}).encode() + b"\n")
