"""A worker that pretends to be PyTorch or oneDNN. Usage: traced_worker.py VERSION BLAS KERNELS

KERNELS is a Python expression of `s` (the settings), `layer`, `process` and `noise` (a generator). It gives the microseconds of
each kernel by its name, and a call takes their sum. A name that ends in + needs scratch memory.
"""

import json
import os
import random
import sys

version, blas, expression = sys.argv[1:]
KEYS = "groups stride dilation padding padding_end bias direction dtype layout reorder device threads flush"
KEYS += " pin ftz allocator output timer idle idle_mode ops_per_iter mode"


def role_of(name):
    if name.startswith("reorder"):
        return "conversion"
    return "other" if name == "aten::mkldnn_convolution" else "compute"


def visit(request):
    s, is_torch = request["settings"], version.startswith("PyTorch")
    noise = random.Random(f"{request['visit']['seed']}{s}{request['layers']}{version}")
    kernels = eval(
        expression, {"s": s, "layer": request["layers"][0], "process": process, "noise": noise}
    )
    call_ns = 1000 * sum(kernels.values()) * s["ops_per_iter"]
    first = next(iter(kernels))
    library = {"library": "PyTorch" if first.startswith("aten") else "oneDNN"}
    if not is_torch:
        library.update(algorithm=first.rstrip("+"), scratch="yes" if first.endswith("+") else "no")
    return {
        "intervals_ns": [round(call_ns * noise.gauss(1, 0.005)) for _ in range(s["iterations"])],
        "starts_ns": [round(call_ns * index) for index in range(s["iterations"])],
        "implementation": library.get("algorithm", library["library"]),
        "framework": "PyTorch" if is_torch else None,
        "libraries": [library],
        "kernels": [
            {"name": name.rstrip("+"), "role": role_of(name), "calls": 1, "seconds": time / 1e6}
            for name, time in kernels.items()
        ],
        **dict.fromkeys(("page_faults", "subnormal_input", "subnormal_weights", "setup"), 0),
    }


for line in os.fdopen(3):
    request = json.loads(line)
    if request["request"] == "hello":
        process = request["process"]
        offers = dict.fromkeys(KEYS.split(), "*")
        reply = {"version": version, "device": "cpu", "threads": process["threads"] or 1}
        reply.update(traces=True, offers=offers, facts={"blas": blas})
    else:
        reply = visit(request) if request["request"] == "visit" else {"algorithms": ["only"]}
    os.write(3, json.dumps({"protocol": 1, "status": "ok", **reply}).encode() + b"\n")
