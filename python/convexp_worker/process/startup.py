"""Loads PyTorch under the keys that belong to a process, whatever the environment asks for."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import os
import shlex
import warnings
from typing import Any, NamedTuple

from ..bridge import c
from ..errors import Unsupported

OLDEST_TORCH = (1, 13)
OVERRULED = (
    "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY",
    "KMP_HW_SUBSET",
    "OMP_PLACES",
    "OMP_THREAD_LIMIT",
    "MKL_DOMAIN_NUM_THREADS",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
)
# Modules that take seconds to import and start neither CUDA nor OpenMP, so a template may hold them.
# PyTorch 2 imports the first for its first gradient, and Dynamo for an optimiser's first step.
FOR_GRADIENTS, DYNAMO = "torch.fx.experimental.symbolic_shapes", "torch._dynamo"
COMPILER = "torch._inductor.compile_fx"
SLOW_IMPORTS = (FOR_GRADIENTS, DYNAMO, "torchvision", COMPILER)


class Placement(NamedTuple):
    threads: int
    # A processor for each thread, or none if they are not pinned.
    cpus: list[int]


def set_environment(threads: int, cpus: list[int]) -> None:
    for name in OVERRULED:
        os.environ.pop(name, None)
    os.environ.update(
        OMP_NUM_THREADS=str(threads),
        MKL_NUM_THREADS=str(threads),
        OPENBLAS_NUM_THREADS=str(threads),
        OMP_DYNAMIC="false",
        MKL_DYNAMIC="false",
        OMP_PROC_BIND="false",
        ONEDNN_DEFAULT_FPMATH_MODE="STRICT",
        # A pool of compilers would still be starting while samples are taken.
        TORCHINDUCTOR_COMPILE_THREADS="1",
    )
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")
    if cpus and threads > 1:
        os.environ.update(OMP_PROC_BIND="close", OMP_PLACES=",".join(f"{{{cpu}}}" for cpu in cpus))


def import_torch() -> Any:
    install = f"{shlex.quote(os.environ.get('CONVEXP_PYTHON') or 'python3')} -m pip install"
    try:
        # It warns of what is missing, such as NumPy, which has no bearing on a time.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch = importlib.import_module("torch")
        version = tuple(int(part) for part in torch.__version__.split(".")[:2])
    except (ImportError, OSError, AttributeError) as error:
        raise Unsupported(
            f"PyTorch cannot be imported ({error}); run: {install} torch, or set CONVEXP_PYTHON"
        ) from error
    if version < OLDEST_TORCH:
        raise Unsupported(
            f"PyTorch {torch.__version__} is older than 1.13; run: {install} -U torch"
        )
    return torch


def check_flushing(torch: Any, threads: int, wanted: bool) -> None:
    """The switch is per thread, so every thread is given some subnormal numbers to double."""
    elements_per_thread = 1 << 15
    tiny = torch.ones(threads * elements_per_thread, dtype=torch.int32).view(torch.float32)
    kept = int((tiny + tiny).view(torch.int32).count_nonzero())
    if kept != (0 if wanted else tiny.numel()):
        raise Unsupported(f"PyTorch cannot set ftz = {'yes' if wanted else 'no'} on every thread")


def load_torch(process: dict[str, Any], first_cpu: int) -> Placement:
    """It starts no OpenMP thread and does not touch CUDA, since neither would survive a fork."""
    if process["isa"] != "native":
        raise Unsupported("torch has only isa = native: its libraries share no such limit")
    threads: int = process["threads"] or c.host_core_count()
    cpus = (ctypes.c_int * (threads if process["pin"] else 0))()
    if cpus:
        c.host_choose_cpus(first_cpu, cpus, threads)
    set_environment(threads, list(cpus))
    import_torch()
    # The rest of the worker is loaded now too, so that no fork has to.
    from .. import session  # noqa: F401

    # From now on garbage is collected only between visits, and what is loaded is not searched.
    gc.disable()
    gc.freeze()
    return Placement(threads, list(cpus))


def preload(request: dict[str, Any]) -> None:
    """Does once, in a template, what each worker of this `fork` request would take seconds for."""
    wanted = set(request.get("imports", []))
    if request.get("will_differentiate"):
        wanted.add(FOR_GRADIENTS)
    if request.get("will_compile"):
        wanted |= {DYNAMO, COMPILER}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Errors are ignored here, because the worker will meet them again and report them.
        for name in filter(wanted.__contains__, SLOW_IMPORTS):
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        if COMPILER in wanted:
            # Inductor remembers a hash of its own source, and which vector instructions work.
            with contextlib.suppress(Exception):
                importlib.import_module("torch._inductor.codecache").torch_key()
                if request["device"] == "cpu":
                    importlib.import_module("torch._inductor.cpu_vec_isa").pick_vec_isa()
    gc.freeze()


def start_threads(process: dict[str, Any], threads: int) -> None:
    torch = import_torch()
    # This must come before the threads are started, since each inherits it.
    torch.set_flush_denormal(process["ftz"])
    torch.set_num_threads(threads)
    if torch.get_num_threads() != threads:
        raise Unsupported(f"PyTorch started {torch.get_num_threads()} of {threads} threads")
    check_flushing(torch, threads, process["ftz"])
