"""entropy, ufunc, random, smallgemm, intensity and chase. Peers get their outputs ready made."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from peerbench.libraries import Libraries
from peerbench.pairs import Contest, Pair, short
from peerbench.program import Program
from peerbench.race import FLOATS, Race

VECTOR = 5 * 10**7


def into_last(module: Any, name: str, *arrays: Any) -> Any:
    return getattr(module, name)(*arrays[:-1], out=arrays[-1])


def in_all_four(race: Race, name: str, arrays: list[Any]) -> Iterator[Pair]:
    """For a function that PyTorch, CuPy and NumPy all have under one name."""
    modules = (race.peers.torch, race.peers.cupy, np)
    torch, cupy, numpy = (partial(into_last, module, name) for module in modules)
    arrays = [*arrays, np.zeros_like(arrays[0])]
    yield from race.on_gpu(arrays, torch, cupy)
    yield from race.on_cpu(arrays, torch, numpy)


def entropy(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def by_torch(image: Any) -> Any:
        shares = image.histc(256) / image.numel()
        return peers.torch.special.entr(shares).sum() / np.log(2)

    def by_numpy(image: Any) -> Any:
        shares = np.histogram(image, 256)[0] / image.size
        return -(shares * np.log2(shares, out=np.zeros(256), where=shares > 0)).sum()

    sizes = [10**power for power in range(1, 7)]
    run = program.measure(
        "--filter=^entropy$", "--sizes=1e1..1e6", "--benchmark_filter=serial|openmp|resident"
    )
    for size in sizes:
        image, case = program.input(f"entropy-f32-image-{size}"), f"entropy f32 {short(size)}"
        gpu, cpu = (run.fastest(target=target, size=size) for target in ("gpu", "cpu"))
        yield Pair(f"{case} cuda", gpu, "torch CUDA", peers.on_torch_gpu(by_torch, image))
        yield Pair(f"{case} CPU", cpu, "torch CPU", peers.on_torch(by_torch, image))
    race = Race(program, peers, ("entropy", "f32", VECTOR))
    yield from race.on_gpu(race.inputs("image"), by_torch, None)
    yield from race.on_cpu(race.inputs("image"), by_torch, by_numpy)


def ufunc(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    for dtype in FLOATS:
        for op in ("exp", "sin", "sqrt", "add"):
            race = Race(program, peers, ("ufunc", dtype, VECTOR), f"op={op}")
            yield from in_all_four(race, op, race.inputs(*("ab" if op == "add" else "a")))


def random(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def by_torch(dist: str, out: Any) -> Any:
        return getattr(out, f"{dist}_")()

    def by_generator(generator: Any, method: str, out: Any) -> Any:
        return getattr(generator, method)(out=out, dtype=out.dtype)

    for dtype, numpy_type in FLOATS.items():
        for dist, method in (("uniform", "random"), ("normal", "standard_normal")):
            race = Race(program, peers, ("random", dtype, VECTOR), f"dist={dist}")
            arrays, torch = [np.zeros(VECTOR, numpy_type)], partial(by_torch, dist)
            cupy = peers.cupy and partial(by_generator, peers.cupy.random.default_rng(), method)
            yield from race.on_gpu(arrays, torch, cupy)
            yield from race.on_cpu(
                arrays, torch, partial(by_generator, np.random.default_rng(), method)
            )


def smallgemm(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    for dtype in FLOATS:
        race = Race(
            program, peers, ("smallgemm", dtype, 2**24), rows="serial|openmp|cuda/.*resident"
        )
        yield from in_all_four(race, "matmul", race.inputs("a", "b"))
    if not peers.torch_has_gpu:
        return

    torch = peers.torch
    race = Race(program, peers, ("smallgemm", "f64", 2**18), rows="cuda-.*resident")
    products = list(
        zip(*(torch.from_numpy(one).cuda() for one in race.inputs("a", "b", "b")), strict=True)
    )

    def calls(wait: bool = False) -> None:
        for a, b, c in products:
            torch.mm(a, b, out=c)
            if wait:
                torch.cuda.synchronize()

    yield race.pair("cuda-calls", "torch CUDA", peers.on_torch_gpu(calls))
    yield race.pair("cuda-sync", "torch CUDA", peers.on_torch_gpu(lambda: calls(True)))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        calls()
    yield race.pair("cuda-graph", "torch CUDA", peers.on_torch_gpu(graph.replay))


def intensity(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def by_torch(factor: float, x: Any, y: Any) -> None:
        peers.torch.add(x, x, alpha=factor, out=y)

    def by_numpy(factor: float, x: Any, y: Any) -> None:
        np.add(np.multiply(x, factor, out=y), x, out=y)

    def by_cupy(kernel: Any, factor: float, x: Any, y: Any) -> None:
        kernel(x, x.dtype.type(factor), y)

    # With more than one multiply-add, only CuPy can keep to one pass over memory.
    loop = "for (int k = 0; k < 256; ++k) sum = sum * factor + first;"
    body = f"const T first = x; T sum = first; {loop} y = sum;"  # x and y themselves lie in memory
    kernel = peers.cupy and peers.cupy.ElementwiseKernel("T x, T factor", "T y", body, "intensity")
    for dtype, factor in (
        ("f32", 0.99999),
        ("f64", 0.99999),
        ("i32", 0x7F4A7C15),
        ("i64", 0x1E3779B97F4A7C15),
    ):
        race = Race(program, peers, ("intensity", dtype, VECTOR), "ops=1")
        arrays = race.inputs("x", "x")
        yield from race.on_gpu(arrays, partial(by_torch, factor), None)
        yield from race.on_cpu(arrays, partial(by_torch, factor), partial(by_numpy, factor))
        if kernel:
            race = Race(program, peers, ("intensity", dtype, VECTOR), "ops=256", rows="resident")
            unsigned = [
                array.view(f"u{array.itemsize}") if dtype[0] == "i" else array for array in arrays
            ]
            yield from race.on_gpu(unsigned, None, partial(by_cupy, kernel, factor))


def chase(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    def in_step(steps: int, links: Any, nodes: Any) -> Any:
        digests = 0
        for _ in range(steps):
            digests = digests * 5 + nodes + 1
            nodes = links[nodes]
        return digests

    body = "for (long long n = first; n >= 0; n = links[n]) sum = sum * 5 + n + 1; digest = sum;"
    kernel = peers.cupy and peers.cupy.ElementwiseKernel(
        "raw T links, int64 first", "int64 digest", "unsigned long long sum = 0; " + body, "chase"
    )
    race = Race(program, peers, ("chase", "i32", 2**26), "chains=2^20")
    arrays, walk = [*race.inputs("next"), np.arange(2**20)], partial(in_step, 2**6)
    yield from race.on_gpu(arrays, walk, kernel)
    yield from race.on_cpu(arrays, walk, walk)
    if kernel:
        race = Race(program, peers, ("chase", "i32", 2**18), rows="resident")
        yield from race.on_gpu([*race.inputs("next"), np.arange(1)], None, kernel)


CONTESTS: list[Contest] = [entropy, ufunc, random, smallgemm, intensity, chase]
