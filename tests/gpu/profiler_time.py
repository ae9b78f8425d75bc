"""Prints the kernel time, in seconds, that PyTorch's profiler gives the layer of profiled.exp."""

import sys

CALLS = 200
NO_PYTORCH_GPU = 77


def main() -> int:
    try:
        import torch
    except ImportError:
        return NO_PYTORCH_GPU
    if not torch.cuda.is_available():
        return NO_PYTORCH_GPU

    torch.backends.cudnn.benchmark = False
    torch.backends.cudnn.allow_tf32 = False
    data = torch.randn(32, 64, 56, 56, device="cuda")
    weights = torch.randn(64, 64, 3, 3, device="cuda")

    def run() -> None:
        for _ in range(CALLS):
            torch.nn.functional.conv2d(data, weights, padding=1)
        torch.cuda.synchronize()

    run()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        run()
    kernels = [event for event in profile.events() if event.device_type.name == "CUDA"]
    print(sum(event.time_range.elapsed_us() for event in kernels) / CALLS / 1e6)
    return 0


if __name__ == "__main__":
    sys.exit(main())
