#!/usr/bin/env python3
"""Pastes each fix that a race prints into a plain script, and compares the gains. Needs a GPU."""

import multiprocessing
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import cupy
import numpy as np
import torch

import gpubench

model = torch.nn.Sequential(
    *(layer for _ in range(6) for layer in (torch.nn.Linear(64, 64), torch.nn.ReLU()))
)


def relax(values: Any) -> Any:
    for _ in range(10):
        values = values * 0.5 + 1
    return values


def scale(values: Any) -> Any:
    return values * 2


def batch(size: int) -> Any:
    return torch.randn(size, 64)


def doubles(size: int) -> Any:
    return np.random.default_rng(0).random(size)


class Trial(NamedTuple):
    fix: str
    library: str
    make: Callable[[int], Any]
    function: Any
    sizes: list[int]


TRIALS = (
    Trial("graph", "torch", batch, model, [1, 16, 256]),
    Trial("graph", "cupy", doubles, relax, [100, 10_000]),
    Trial("staged", "torch", torch.rand, scale, [30_000_000]),
    Trial("staged", "cupy", doubles, scale, [15_000_000]),
    Trial("float32", "torch", lambda size: torch.rand(size).double(), scale, [20_000_000]),
    Trial("compile", "cupy", doubles, relax, [100, 10_000]),
)


def seconds_per_call(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times[1:]) < 0.1:
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def pasted_gain(number: int, size: int, code: str) -> float:
    fix, library, make, function, _ = TRIALS[number]
    upload = partial(torch.as_tensor, device="cuda") if library == "torch" else cupy.asarray
    download = torch.Tensor.cpu if library == "torch" else cupy.asnumpy
    array = make(size)
    on_gpu = upload(array)
    names = globals() | {"inputs": [on_gpu], "array": on_gpu if fix == "float32" else array}
    paste = partial(exec, compile(code, "<pasted>", "exec"), names)
    paste()
    if fix == "staged":
        before, after = (lambda: download(function(upload(array)))), paste
    else:
        before = partial(function, on_gpu)
        after = partial(names.get("fast", function), names["array"] if fix == "float32" else on_gpu)
    return median(seconds_per_call(before) / seconds_per_call(after) for _ in range(3))


def main() -> None:
    print("| Fix | Library | Size | Stated gain | Pasted gain |\n|---|---|--:|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(1) as plain_script:
        for number, (fix, library, make, function, sizes) in enumerate(TRIALS):
            result = gpubench.race(make, function, "auto", sizes=sizes, fixes=[fix], progress=False)
            found = next((one for one in result.findings if one.fix == fix), None)
            figures = " | none | "
            if found:
                gain = plain_script.apply(pasted_gain, (number, found.size, found.code))
                figures = f"{found.size:,} | {found.speedup:.2f} | {gain:.2f}"
            print(f"| `{fix}` | {library} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
