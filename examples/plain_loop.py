"""Sets a race's times beside those of a plain loop, on the CPU and with each GPU library here."""

import statistics
import timeit
from typing import Any

import numpy as np
from numba import config, cuda

import gpubench
from gpubench.arrays import is_pending, library_named

config.CUDA_LOW_OCCUPANCY_WARNINGS = False
SIZE = 1000


def plain_seconds(statement: str, **names: object) -> float:
    return statistics.median(timeit.repeat(statement, number=200, repeat=51, globals=names)) / 200


def raced_seconds(result: gpubench.Result, timer: str) -> float | None:
    rows = result.to_dict()["benchmarks"]
    return next((row["real_time"] * 1e-9 for row in rows if row["timer"] == timer), None)


def show(name: str, raced: float, plain: float) -> None:
    print(f"{name:8} race {raced * 1e6:8.3f} us, plain loop {plain * 1e6:8.3f} us")


def make(size: int) -> Any:
    return np.ones(size, "f4")


def double(values: Any) -> Any:
    return values * 2


def double_into(values: Any, doubled: Any) -> None:
    doubled[cuda.grid(1)] = values[cuda.grid(1)] * 2


kernel = cuda.jit(double_into)


def double_by_numba(values: Any) -> Any:
    doubled = cuda.device_array_like(values)
    kernel[1, SIZE](values, doubled)
    return doubled


def on_gpu(arrays: str) -> None:
    gpu = double_by_numba if arrays == "numba" else double
    raced = raced_seconds(gpubench.race(make, double, gpu, arrays=arrays, sizes=[SIZE]), "resident")
    if raced is None:
        print(f"{arrays:8} not run")
        return
    library = library_named(arrays)
    values = library.upload(make(SIZE))
    statement = "f(x).block_until_ready()" if is_pending(values) else "f(x); wait()"
    show(arrays, raced, plain_seconds(statement, f=gpu, x=values, wait=library.wait))


for function in (len, double):
    seconds = raced_seconds(gpubench.race(make, function, sizes=[SIZE]), "total")
    assert seconds
    show(function.__name__, seconds, plain_seconds("f(x)", f=function, x=make(SIZE)))
for name in ("torch", "cupy", "jax", "numba"):
    on_gpu(name)
