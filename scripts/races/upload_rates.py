#!/usr/bin/env python3
"""Times gpubench.upload beside each library's own copy, and from pinned memory. Needs a GPU."""

from collections.abc import Callable
from functools import partial
from statistics import median

import cupy
import numpy as np
import torch
from fix_gains import seconds_per_call

import gpubench

BYTES = (4_000, 400_000, 4_000_000, 10_000_000, 20_000_000, 40_000_000, 100_000_000, 400_000_000)


def main() -> None:
    print("| Bytes | Pinned | PyTorch | `upload` | CuPy | `upload` |\n|--:|--:|--:|--:|--:|--:|")
    for size in BYTES:
        array = np.random.default_rng(0).random(size // 4, np.float32)
        tensor = torch.from_numpy(array)
        copies: list[Callable[[], object]] = [
            tensor.pin_memory().cuda,
            tensor.cuda,
            partial(gpubench.upload, tensor),
            partial(cupy.asarray, array),
            partial(gpubench.upload, array, "cupy"),
        ]
        rounds = [list(map(seconds_per_call, copies)) for _ in range(3)]
        rates = (f"{size / median(times) / 1e9:.3g}" for times in zip(*rounds, strict=True))
        print(f"| {size:,} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
