"""sort, scan, spmv and solve."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from peerbench.libraries import Libraries, if_able, optional, wall_time
from peerbench.pairs import Contest, Pair
from peerbench.program import Program
from peerbench.race import FLOATS, Race

SIZE = 10**7
TYPES = ["f32", "f64", "i32", "i64"]


def sort(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    cases = [(dtype, "uniform") for dtype in TYPES] + [("f32", "sorted"), ("f32", "few")]
    for dtype, dist in cases:
        race = Race(program, peers, ("sort", dtype, SIZE), f"dist={dist}")
        keys = race.inputs("keys")
        yield from race.on_gpu(keys, lambda a: a.sort(), lambda a: peers.cupy.sort(a))
        yield from race.on_cpu(keys, lambda a: a.sort(), np.sort)


def scan(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def cumsum(module: Any, values: Any, sums: Any) -> Any:
        return module.cumsum(values, 0, dtype=values.dtype, out=sums)

    by_torch, by_cupy, by_numpy = (partial(cumsum, one) for one in (peers.torch, peers.cupy, np))
    for dtype in TYPES:
        race = Race(program, peers, ("scan", dtype, SIZE))
        (values,) = race.inputs("values")
        arrays = [values, np.zeros_like(values)]
        yield from race.on_gpu(arrays, by_torch, by_cupy)
        yield from race.on_cpu(arrays, by_torch, by_numpy)


def sparse_pairs(race: Race) -> Iterator[Pair]:
    """Each peer's matrix is made beforehand."""
    peers, scipy = race.peers, optional("scipy.sparse")
    data, indices, indptr, x = race.inputs("data", "indices", "indptr", "x")
    shape = (indptr.size - 1, x.size)

    def by_torch(device: str) -> float | None:
        torch = peers.torch
        parts = [torch.from_numpy(one).to(device) for one in (indptr, indices, data, x)]
        matrix = torch.sparse_csr_tensor(*parts[:3], size=shape, check_invariants=True)
        wait = torch.cuda.synchronize if device == "cuda" else lambda: None
        return if_able("PyTorch", lambda: matrix @ parts[3], wait)

    if peers.torch_has_gpu:
        yield race.pair("cuda", "torch CUDA", by_torch("cuda"))
    if peers.cupy:
        parts = tuple(map(peers.cupy.asarray, (data, indices, indptr)))
        on_gpu = optional("cupyx.scipy.sparse").csr_matrix(parts, shape)
        yield race.pair("cuda", "CuPy", peers.on_cupy(on_gpu.dot, x))
    if scipy:
        on_cpu = scipy.csr_matrix((data, indices, indptr), shape)
        yield race.pair("serial", "SciPy", wall_time(lambda: on_cpu @ x))
    if peers.torch:
        yield race.pair("openmp", "torch CPU", by_torch("cpu"))


def spmv(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    cases = [(dtype, "random") for dtype in FLOATS] + [("f64", "banded"), ("f64", "skewed")]
    for dtype, pattern in cases:
        yield from sparse_pairs(Race(program, peers, ("spmv", dtype, SIZE), f"pattern={pattern}"))


def solve(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def by_torch(a: Any, b: Any) -> Any:
        return peers.torch.linalg.solve_ex(a, b)  # which does not wait to look for singular ones

    for dtype, order in (("f64", 8), ("f32", 8), ("f64", 3), ("f64", 32)):
        race = Race(program, peers, ("solve", dtype, SIZE), f"order={order}")
        a, b = race.inputs("a", "b")
        arrays = [a, b[..., None]]
        yield from race.on_gpu(arrays, by_torch, lambda a, b: peers.cupy.linalg.solve(a, b))
        yield from race.on_cpu(arrays, by_torch, np.linalg.solve)


CONTESTS: list[Contest] = [sort, scan, spmv, solve]
