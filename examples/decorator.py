"""A decorator that compiles a function does not move it to the GPU."""

import numpy as np
from numba import config, cuda, njit
from numpy.typing import NDArray

import gpubench

config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # small sizes are part of the question
Values = NDArray[np.float64]


def add_one(values: Values) -> None:
    for k in range(values.size):
        values[k] += 1


def add_one_in_thread(values: Values) -> None:
    k = cuda.grid(1)
    if k < values.size:
        values[k] += 1


kernel = cuda.jit(add_one_in_thread)
gpu = {
    "njit": (njit(add_one), "numpy"),  # which never leaves the CPU
    "kernel": (lambda values: kernel[(values.size + 255) // 256, 256](values), "numba"),
}
print(gpubench.race(np.ones, cpu=njit(add_one), gpu=gpu, sizes="1e1..1e7").answer)
