"""Says which path PyTorch takes, without running a convolution."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import torch

from ..pytorch.versions import versions
from .problem import Problem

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


@dataclass(frozen=True)
class Path:
    """The code that carries out one layer. None means unknown."""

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
    """Asks the private function by which PyTorch itself chooses, if this version has it."""
    layer = problem.layers[number]
    select = getattr(torch._C, "_select_conv_backend", None)
    if not select:
        return Path("unknown", None)
    x = problem.empty(layer.padded_input, place)
    weights = problem.empty(problem.weights_shape(number), place)
    weights.requires_grad_(problem.grad or problem.direction != "forward")
    bias = problem.empty((layer.filters,), place) if layer.bias else None
    chosen = select(x, weights, bias, *layer.options)
    path = UNNAMED_PATHS.get(int(chosen), "unknown") if chosen.name == "???" else str(chosen.name)
    if "Depthwise" in path:
        return Path(f"depthwise:{path}", "PyTorch depthwise", f"depthwise:{path}")
    name = LIBRARIES.get(path, f"native:{path}")
    if layer.groups > 1 and path.startswith(("Slow2d", "SlowDilated", "SlowTranspose", "Nnpack")):
        name += " (a call for each group)"
    library = LIBRARIES.get(path, "PyTorch")
    return Path(name, library, None if name == library else name)


@lru_cache(maxsize=None)
def eager(problem: Problem, place: Any) -> dict[str, Any]:
    return describe(
        [
            replace(selected(problem, number, place), padded=bool(layer.extra_padding))
            for number, layer in enumerate(problem.layers)
        ]
    )
