"""PyTorch's global switches that decide which code a convolution runs."""

from __future__ import annotations

from typing import NamedTuple

import torch


class Switches(NamedTuple):
    """The values of the keys with these names. None leaves a switch as it is."""

    algorithm: str | None = None
    tf32: bool | None = None
    deterministic: bool | None = None

    def apply(self) -> None:
        cudnn, onednn = torch.backends.cudnn, torch.backends.mkldnn
        if self.algorithm is not None:
            cudnn.enabled = onednn.enabled = self.algorithm != "native"
            cudnn.benchmark = self.algorithm in ("benchmark", "search")
        if self.tf32 is not None:
            cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = self.tf32
        if self.deterministic is not None:
            cudnn.deterministic = self.deterministic
            if hasattr(onednn, "deterministic"):
                onednn.deterministic = self.deterministic
