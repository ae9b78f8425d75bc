"""The versions of PyTorch, and of the libraries that it calls."""

from __future__ import annotations

import os
import re
from functools import lru_cache

import torch


def blas_version(build: str) -> str | None:
    """PyTorch reports MKL's. Another BLAS is named by the file that the system really loaded."""
    mkl = re.search(r"Math Kernel Library Version ([\d.]+)", build)
    if mkl:
        return f"MKL {mkl[1]}"
    with open("/proc/self/maps", errors="replace") as maps:
        loaded = re.search(r"/.*/lib(?:\w*blas|blis)(?<!cublas)[.\-p_].*", maps.read())
    return os.path.basename(loaded[0]) if loaded else None


@lru_cache(maxsize=1)
def versions() -> dict[str, str]:
    known = dict.fromkeys(("PyTorch", "PyTorch depthwise"), str(torch.__version__))
    build = torch.__config__.show()
    onednn, blas = re.search(r"(?:MKL-DNN|oneDNN) v([\d.]+)", build), blas_version(build)
    if onednn:
        known["oneDNN"] = onednn[1]
    if blas:
        known["BLAS"] = blas
    if torch.version.cuda:
        known["CUDA"] = torch.version.cuda
    # The build's text prints cuDNN 9.19 as 91.9, because the number gained a digit in version 9.
    number = torch.backends.cudnn.version() if torch.cuda.is_available() else None
    if number:
        major, rest = divmod(number, 10000 if number >= 90000 else 1000)
        known["cuDNN"] = f"{major}.{rest // 100}.{rest % 100}"
    return known
