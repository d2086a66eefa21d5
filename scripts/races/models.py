#!/usr/bin/env python3
"""Races four kinds of network from one line each, and times the races. Needs a GPU."""

import time
from functools import partial

import torch
from torch import nn

import gpubench

MODELS = {
    "MLP": (nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 10)), (64,)),
    "CNN": (
        nn.Sequential(
            *(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(16, 32, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        ),
        (3, 32, 32),
    ),
    "LSTM": (nn.LSTM(32, 64, 2, batch_first=True), (20, 32)),
    "Transformer layer": (nn.TransformerEncoderLayer(128, 4, 256, batch_first=True), (16, 128)),
}


def batch(shape: tuple[int, ...], dtype: torch.dtype, size: int) -> torch.Tensor:
    return torch.randn(size, *shape, dtype=dtype)


def main() -> None:
    print("| Model | Type | The GPU wins from a batch of | A graph gains | The race took |")
    print("|---|---|--:|--:|--:|")
    for name, (model, shape) in MODELS.items():
        for label, dtype in {"f32": torch.float32, "bf16": torch.bfloat16}.items():
            start = time.perf_counter()
            make = partial(batch, shape, dtype)
            result = gpubench.race(make, cpu=model.to(dtype), gpu="auto", sizes="1..4096:x4")
            seconds = time.perf_counter() - start
            if not result.ok or any(one.kind == "not-verified" for one in result.findings):
                raise SystemExit(result.answer)
            last = [one for one in result.advice if one.data == "ordinary"][-1]
            wins = f"{last.from_:,}" if last.use == "gpu" else "none"
            gains = [f"{one.speedup:.1f}" for one in result.findings if one.fix == "graph"]
            print(f"| {name} | {label} | {wins} | {''.join(gains)} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
