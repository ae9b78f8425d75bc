"""Loading PyTorch, and what a template loads for its forks."""

import importlib
import os
import re
import sys
import types

import pytest
from convexp_worker.errors import Unsupported
from convexp_worker.process import startup


@pytest.mark.parametrize("cpus, places", [([], None), ([4, 6], "{4},{6}")])
def test_the_environment_cannot_overrule_the_keys(monkeypatch, cpus, places):
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OMP_PLACES", "OMP_THREAD_LIMIT"):
        monkeypatch.setenv(name, "9")
    startup.set_environment(2, cpus)
    assert (os.environ["OMP_NUM_THREADS"], os.environ["MKL_NUM_THREADS"]) == ("2", "2")
    assert (os.getenv("OMP_PLACES"), os.getenv("OMP_THREAD_LIMIT")) == (places, None)
    assert os.environ["OMP_PROC_BIND"] == ("close" if cpus else "false")


@pytest.mark.parametrize(
    "module, cure",
    [
        (None, "install torch, or set"),
        (types.SimpleNamespace(__version__="1.12.1"), "install -U torch"),
    ],
    ids=["absent", "old"],
)
def test_a_pytorch_that_cannot_serve_is_refused_with_the_cure(monkeypatch, module, cure):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "torch", module)
        patch.setenv("CONVEXP_PYTHON", "my env/python")
        with pytest.raises(Unsupported, match=f"'my env/python' -m pip {cure}"):
            startup.import_torch()


@pytest.mark.parametrize(
    "purpose, loaded",
    [
        ({}, []),
        ({"imports": ["torchvision", "anything_else"]}, ["torchvision"]),
        ({"will_differentiate": True}, [startup.FOR_GRADIENTS]),
        ({"will_compile": True}, [startup.DYNAMO, startup.COMPILER, "torch._inductor.codecache"]),
    ],
)
def test_a_template_loads_only_known_modules_and_survives_their_errors(
    monkeypatch, purpose, loaded
):
    tried = []
    with monkeypatch.context() as patch:
        patch.setattr(importlib, "import_module", lambda name: tried.append(name) or 1 / 0)
        startup.preload({"device": "cpu", **purpose})
    assert tried == loaded


def test_without_pinning_the_worker_keeps_all_its_processors(start):
    before = os.sched_getaffinity(0)
    assert startup.load_torch({"isa": "native", "threads": 1, "pin": False}, 0) == (1, [])
    start()
    assert os.sched_getaffinity(0) == before


def test_hello_names_the_libraries(worker):
    facts = worker.hello["facts"]
    assert re.match(r"[23]\.", facts["onednn"]) and re.search(r"^MKL \d|blas|blis", facts["blas"])
    assert worker.hello["offers"]["timer"] == "host profiler"
