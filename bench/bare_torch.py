"""Usage: bare_torch.py CHANNELS SIZE CALLS. A plain timing loop, as a user would write it.

It stays alive, and prints the median in seconds of a new loop for each line that it reads.
"""

import statistics
import sys
import time

import torch


def median_time(channels: int, size: int, calls: int) -> float:
    x, weights = torch.randn(1, channels, size, size), torch.randn(channels, channels, 3, 3)
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        torch.nn.functional.conv2d(x, weights, padding=1)
        times.append(time.perf_counter() - start)
    return statistics.median(times[calls // 5 :])


torch.set_num_threads(1)
for _ in sys.stdin:
    print(median_time(*map(int, sys.argv[1:])), flush=True)
