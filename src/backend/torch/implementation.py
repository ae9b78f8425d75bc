"""Says which path PyTorch takes, without running a convolution."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import torch
from request import DTYPES, Problem

LIBRARIES = {
    "Mkldnn": "oneDNN",
    "MkldnnTranspose": "oneDNN",
    "Cudnn": "cuDNN",
    "CudnnTranspose": "cuDNN",
    "MiopenTranspose": "MIOpen",
    "Miopen": "MIOpen",
    "NnpackSpatial": "NNPACK",
}
# Values of PyTorch's ConvBackend that its Python binding has no name for.
UNNAMED_PATHS = {9: "MkldnnTranspose"}


def blas_version(build: str) -> str | None:
    """PyTorch knows MKL's. Any other goes by its file, which the system may have exchanged."""
    mkl = re.search(r"Math Kernel Library Version ([\d.]+)", build)
    if mkl:
        return f"MKL {mkl[1]}"
    with open("/proc/self/maps", errors="replace") as maps:
        loaded = re.search(r"/.*/lib(?:\w*blas|blis)(?<!cublas)[.\-p_].*", maps.read())
    return os.path.basename(loaded[0]) if loaded else None


@lru_cache(maxsize=1)
def versions() -> dict[str, str]:
    """Of PyTorch, and of the libraries that this build says it has."""
    known = dict.fromkeys(("PyTorch", "PyTorch depthwise"), str(torch.__version__))
    build = torch.__config__.show()
    onednn, blas = re.search(r"(?:MKL-DNN|oneDNN) v([\d.]+)", build), blas_version(build)
    if onednn:
        known["oneDNN"] = onednn[1]
    if blas:
        known["BLAS"] = blas
    if torch.version.cuda:
        known["CUDA"] = torch.version.cuda
    # Not from that text, in which 9.19 reads as 91.9. The number gained a digit with version 9.
    number = torch.backends.cudnn.version() if torch.cuda.is_available() else None
    if number:
        major, rest = divmod(number, 10000 if number >= 90000 else 1000)
        known["cuDNN"] = f"{major}.{rest // 100}.{rest % 100}"
    return known


@dataclass(frozen=True)
class Path:
    """The code that carries out one layer. None is unknown."""

    name: str
    library: str | None
    algorithm: str | None = None
    padded: bool = False


def describe(paths: list[Path], prefix: str = "") -> dict[str, Any]:
    """The members of a reply that say what ran."""
    uses: list[tuple[str | None, str | None]] = []
    for path in paths:
        if path.padded:
            uses.append(("PyTorch", "pad"))
        uses.append((path.library, path.algorithm))
    return {
        "implementation": prefix
        + ", then ".join("pad + " * path.padded + path.name for path in paths),
        "framework": "PyTorch",
        "libraries": [
            {"library": library, "version": versions().get(library or ""), "algorithm": algorithm}
            for library, algorithm in uses
        ],
    }


def selected(problem: Problem, number: int, place: Any) -> Path:
    """Asks the function with which PyTorch itself dispatches. Its name is private."""
    layer = problem.layers[number]
    select = getattr(torch._C, "_select_conv_backend", None)
    if not select:
        return Path("unknown", None)
    options = {"dtype": DTYPES[problem.dtype], "device": place}
    x = torch.empty(layer.padded_input, memory_format=problem.memory_format, **options)
    shape = problem.weights_shape(number)
    weights = torch.empty(shape, memory_format=problem.memory_format, **options)
    weights.requires_grad_(problem.grad or problem.direction != "forward")
    bias = torch.empty(layer.filters, **options) if layer.bias else None
    chosen = select(
        x,
        weights,
        bias,
        layer.stride,
        layer.even_padding,
        layer.dilation,
        layer.transposed,
        layer.output_padding,
        layer.groups,
    )
    path = UNNAMED_PATHS.get(int(chosen), "unknown") if chosen.name == "???" else str(chosen.name)
    if "Depthwise" in path:
        return Path(f"depthwise:{path}", "PyTorch depthwise", f"depthwise:{path}")
    name = LIBRARIES.get(path, f"native:{path}")
    by_group = layer.groups > 1 and (
        path.startswith(("Slow2d", "SlowDilated", "SlowTranspose", "Nnpack"))
    )
    if by_group:
        name += " (a call for each group)"
    library = LIBRARIES.get(path, "PyTorch")
    return Path(name, library, None if name == library else name)


def eager(problem: Problem, place: Any) -> dict[str, Any]:
    return describe(
        [
            replace(selected(problem, number, place), padded=bool(layer.extra_padding))
            for number, layer in enumerate(problem.layers)
        ]
    )
