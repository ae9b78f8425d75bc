"""Finding out from PyTorch's profiler which kernels ran, and for how long."""
