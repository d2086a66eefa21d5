"""The workloads that call a library: against the same one called directly, and PyTorch's MKL."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from peerbench import direct
from peerbench.libraries import Libraries, optional, restored_time, wall_time
from peerbench.pairs import Contest, Pair
from peerbench.program import Program
from peerbench.race import FLOATS, Arrays, Race, Work

VECTOR = 5 * 10**7
ON_CPU = "serial|openmp"


def against_direct(
    race: Race, name: str, seconds_on: Callable[[int], float], arrays: Arrays, torch: Work
) -> Iterator[Pair]:
    for variant, threads in (("serial", 1), ("openmp", race.peers.threads)):
        if race.figures.fastest(variant=variant):
            yield race.pair(variant, f"{name} directly", seconds_on(threads))
    yield race.pair("openmp", "torch CPU", race.peers.on_torch(torch, *arrays))


def against_openblas(race: Race, routine: str, arrays: Arrays, torch: Work) -> Iterator[Pair]:
    libraries = race.figures.document["gpubench"]["machine"]["libraries"]
    key = "lapack" if routine == "getrf" else "blas"
    if not libraries.get(key, "").startswith("OpenBLAS"):
        return
    copies = [direct.aligned(array) for array in arrays]

    def seconds_on(threads: int) -> float:
        blas = direct.OpenBlas(libraries[f"{key}_kernel"].split()[0], race.dtype, threads)
        call = getattr(blas, routine)(*copies)
        if routine == "getrf":
            return restored_time(call, lambda: np.copyto(copies[0], arrays[0]))
        return wall_time(call)

    yield from against_direct(race, "OpenBLAS", seconds_on, arrays, torch)


def blas_vectors(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def add_scaled(x: Any, y: Any) -> Any:
        return y.add_(x, alpha=0.75)

    def dot(x: Any, y: Any) -> Any:
        return x.dot(y)

    def times_vector(a: Any, x: Any, y: Any) -> Any:
        return peers.torch.mv(a, x, out=y)

    for dtype in FLOATS:
        race = Race(program, peers, ("axpy", dtype, VECTOR))
        arrays = race.inputs("x", "y")
        yield from race.on_gpu(
            arrays, add_scaled, lambda x, y: optional("cupy.cublas").axpy(0.75, x, y)
        )
        yield from against_openblas(race, "axpy", arrays, add_scaled)

        race = Race(program, peers, ("dot", dtype, VECTOR))
        arrays = race.inputs("x", "y")
        yield from race.on_gpu(arrays, dot, dot)
        yield from against_openblas(race, "dot", arrays, dot)

        race = Race(program, peers, ("gemv", dtype, 2**26))
        arrays = race.inputs("a", "x", "x")
        yield from race.on_gpu(arrays, times_vector, lambda a, x, y: a.dot(x, out=y))
        yield from against_openblas(race, "gemv", arrays, times_vector)


def blas_matrices(program: Program, peers: Libraries, has_gpu: bool) -> Iterator[Pair]:
    def product(a: Any, b: Any, c: Any) -> Any:
        return peers.torch.mm(a, b, out=c)

    def factor(a: Any, *_: Any) -> Any:
        return peers.torch.linalg.lu_factor_ex(a.T)  # column by column, as gpubench reads it

    def factor_on_cupy(a: Any) -> Any:
        return optional("cupyx.scipy.linalg").lu_factor(a.T, check_finite=False)

    for dtype in FLOATS:
        if has_gpu:
            race = Race(program, peers, ("gemm", dtype, 2**24), rows="resident")
            yield from race.on_gpu(
                race.inputs("a", "b", "b"), product, lambda a, b, c: a.dot(b, out=c)
            )
            race = Race(program, peers, ("lu", dtype, 2**24), rows="resident")
            yield from race.on_gpu(race.inputs("a"), factor, factor_on_cupy)
        race = Race(program, peers, ("gemm", dtype, 4 * 10**6), rows=ON_CPU)
        yield from against_openblas(race, "gemm", race.inputs("a", "b", "b"), product)
        race = Race(program, peers, ("lu", dtype, 9 * 10**6), rows=ON_CPU)
        (a,) = race.inputs("a")
        yield from against_openblas(race, "getrf", [a, np.zeros(len(a), np.int32)], factor)


def fftw_time(dtype: str, job: str, arguments: tuple[Any, ...], threads: int) -> float:
    return wall_time(getattr(direct.Fftw(dtype, threads), job)(*arguments))


def transform(torch: Any, signal: Any) -> Any:
    return torch.fft.fft(signal)


def convolve(torch: Any, length: int, a: Any, b: Any) -> Any:
    return torch.fft.irfft(torch.fft.rfft(a, length) * torch.fft.rfft(b, length), length)


def fourier_gpu(program: Program, peers: Libraries, has_gpu: bool) -> Iterator[Pair]:
    for dtype in FLOATS if has_gpu else ():
        race = Race(program, peers, ("fft", dtype, 2**24), rows="resident")
        on_cupy = peers.cupy and peers.cupy.fft.fft
        yield from race.on_gpu(race.inputs("signal"), partial(transform, peers.torch), on_cupy)
        for size, taps, length in ((705830, 794029, 1500000), (10**7, 256, 10077696)):
            race = Race(program, peers, ("fftconv", dtype, size), f"taps={taps}", rows="resident")
            on_torch = partial(convolve, peers.torch, length)
            on_cupy = peers.cupy and optional("cupyx.scipy.signal").fftconvolve
            yield from race.on_gpu(race.inputs("signal", "taps"), on_torch, on_cupy)


def fourier_cpu(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    """One type, and smaller sizes, since FFTW's planning takes minutes even so."""
    race = Race(program, peers, ("fft", "f64", 2**20), rows=ON_CPU)
    arrays = race.inputs("signal")
    seconds_on = partial(fftw_time, "f64", "fft", (*arrays,))
    yield from against_direct(race, "FFTW", seconds_on, arrays, partial(transform, peers.torch))
    race = Race(program, peers, ("fftconv", "f64", 2**19), "taps=2^19", rows=ON_CPU)
    arrays = race.inputs("signal", "taps")
    seconds_on = partial(fftw_time, "f64", "convolve", (*arrays, 2**20))
    yield from against_direct(
        race, "FFTW", seconds_on, arrays, partial(convolve, peers.torch, 2**20)
    )


CONTESTS: list[Contest] = [blas_vectors, blas_matrices, fourier_gpu, fourier_cpu]
