"""Compares the tensors that `convexp verify --save` wrote with torch.nn's modules, in float64.

Usage: against_torch.py PREFIX INPUT-SHAPE MODULES, the last two as Python expressions.
It shares no code with the PyTorch worker, so a fault of convexp's cannot be on both sides.
"""

import ast
import sys
from pathlib import Path

import torch

prefix, input_shape, source = sys.argv[1:]
modules = [module.double() for module in eval(f"[{source}]", vars(torch.nn))]
compared = set()


def load(name, shape):
    path = Path(f"{prefix}{name}.npy")
    header, _, values = path.read_bytes().partition(b"\n")
    stated = ast.literal_eval(header[header.index(b"{") :].decode())["shape"]
    assert stated == tuple(shape), f"the {name} is {stated}, and PyTorch's is {shape}"
    compared.add(path)
    return torch.frombuffer(bytearray(values), dtype=torch.float32).reshape(shape).double()


tensors = {"input": load("input", ast.literal_eval(input_shape)).requires_grad_()}
x = tensors["input"]
for number, module in enumerate(modules, 1):
    for role, parameter in (("weights", module.weight), ("bias", module.bias)):
        if parameter is not None:
            name = role if number == 1 else f"{number}.{role}"
            parameter.data = load(name, parameter.shape)
            tensors[name] = parameter
    x = tensors["output" if number == len(modules) else f"{number}.output"] = module(x)
    x.retain_grad()
x.backward(load("output_gradient", x.shape))

for name, tensor in tensors.items():
    for saved, expected in ((name, tensor.detach()), (f"{name}_gradient", tensor.grad)):
        error = (load(saved, expected.shape) - expected).abs().max() / expected.abs().max()
        assert error < 1e-5, f"the {saved} is off by {error}"
assert compared == set(Path().glob(f"{prefix}*")), "a saved tensor has no match in PyTorch"
print("agrees")
