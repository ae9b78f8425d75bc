"""Runs the real PyTorch worker, with a test's changes made in each process that is greeted."""

import ctypes
import importlib
import os
import sys


def module(name):
    """One of the worker's. Most of them import PyTorch, which must wait for the greeting."""
    return importlib.import_module(f"convexp_worker.{name}")


def load(build):
    """Returns the worker's main module."""
    sys.path.insert(0, f"{build}/python")
    server = module("process.serve")
    del sys.path[0]
    module("bridge").load(f"{build}/convexp-bridge.so")
    return server


def load_cupti_first(build):
    """The worker takes the first CUPTI that was loaded, and a PyTorch for CUDA loads NVIDIA's."""
    return ctypes.CDLL(f"{build}/tests/libcupti-standin.so")


def serve(build, change):
    server = load(build)
    startup = server.startup
    start_threads = startup.start_threads

    def start_and_change(*arguments):
        start_threads(*arguments)
        change(sys.modules["torch"])

    startup.start_threads = start_and_change
    os._exit(server.main(f"{build}/convexp-bridge.so"))
