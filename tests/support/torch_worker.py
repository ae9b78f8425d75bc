"""Runs the real PyTorch worker, with a test's changes made once it has imported PyTorch."""

import importlib
import os
import sys


def serve(build, change):
    sys.path.insert(0, f"{build}/torch-worker")
    sys.argv = ["serve.py", f"{build}/convexp-bridge.so"]
    startup = importlib.import_module("startup")
    load_torch = startup.load_torch

    def load_and_change(*arguments):
        loaded = load_torch(*arguments)
        change(sys.modules["torch"])
        return loaded

    startup.load_torch = load_and_change
    os._exit(importlib.import_module("serve").main())
