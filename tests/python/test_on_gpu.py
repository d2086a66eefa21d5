"""Everyday code on a real GPU: its arrays and its traces."""

import numpy as np
import pytest

from conftest import quick_race, reasons, rows_of, words_of
from gpu_races import raced, require_verified, uniform

pytestmark = pytest.mark.usefixtures("gpu")


def trace_of(result):
    return rows_of(result, "gpu")[-1]["function"]["trace"]


def test_an_element_that_numba_never_wrote_is_not_right_by_chance():
    cuda = pytest.importorskip("numba.cuda")

    @cuda.jit
    def shift(x, out):
        k = cuda.grid(1)
        if 0 < k < x.size:
            out[k] = x[k - 1]

    def on_gpu(x):
        out = cuda.device_array_like(x)
        shift.forall(x.size)(x, out)
        return out

    result = raced(uniform, lambda x: np.append(x[:1] * 0, x[:-1]), on_gpu, "numba", [10**6])
    assert "element 0 is" in reasons(result)["gpu"]


@pytest.mark.parametrize("library", ["cupy", "torch", "jax"])
def test_views_go_to_the_gpu(library):
    pytest.importorskip(library)
    add = lambda a, b: a + b  # noqa: E731
    result = raced(lambda n: (uniform(n, 16)[:, 0], uniform(n)[::-1]), add, add, library, [1000])
    require_verified(result, [1000])


def test_no_function_is_right_by_what_another_left_on_the_gpu():
    cupy = pytest.importorskip("cupy")
    buffer = cupy.zeros(1000, "f4")

    def filling(count):
        return lambda x: (cupy.multiply(x[:count], 2, out=buffer[:count]), buffer)[1]

    functions = {"whole": filling(1000), "half": filling(500)}
    result = quick_race(
        uniform, lambda x: 2 * x, functions, arrays="cupy", sizes=[1000], max_time=30
    )
    assert list(reasons(result)) == ["half"]


def test_a_graph_is_one_launch():
    torch = pytest.importorskip("torch")
    held = torch.zeros(1000, device="cuda")
    chain = lambda x: ((x + 1) * 2 + 3) * 4  # noqa: E731
    chain(held)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        out = chain(held)

    def replay(x):
        held.copy_(x)
        graph.replay()
        return out

    result = raced(uniform, chain, replay, "torch", [1000])
    require_verified(result, [1000])
    assert [trace_of(result)[key] for key in ("launches", "kernels", "waits")] == [1, 4, 0]


def test_waits_are_counted_and_polls_are_not():
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")

    def uploads(x):
        return sum(cupy.asarray(x) for _ in range(4))

    assert trace_of(raced(uniform, lambda x: 4 * x, uploads, "numpy", [1000]))["waits"] == 0
    assert (
        trace_of(raced(uniform, np.max, lambda x: torch.max(x).item(), "torch", [1000]))["waits"]
        == 1
    )
    assert trace_of(raced(uniform, np.max, lambda x: float(x.max()), "cupy", [1000]))["waits"] == 1


def test_launches_that_grow_in_pytorch():
    torch = pytest.importorskip("torch")
    result = raced(
        lambda n: uniform(n, 8, 8),
        lambda a: abs(np.linalg.qr(a)[1]),
        lambda a: abs(torch.linalg.qr(a)[1]),
        "torch",
        [10, 1000],
    )
    assert "more data will not help" in words_of(result)
    assert "Launch less" not in result.answer


def test_launches_that_grow_in_jax():
    jax = pytest.importorskip("jax")
    scan = jax.jit(lambda x: jax.lax.scan(lambda total, one: (total + one,) * 2, 0.0, x)[1])
    result = raced(uniform, np.cumsum, scan, "jax", [100, 1000])
    assert "more data will not help" in words_of(result)


def test_a_kernel_on_one_thread():
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(
        'extern "C" __global__ void twice(float* x, int n) { while (n--) x[n] *= 2; }', "twice"
    )
    alone = lambda x: kernel((1,), (1,), (x, np.int32(x.size)))  # noqa: E731
    result = raced(uniform, lambda x: 2 * x, alone, "cupy", [10**5])
    assert "1 block of 1 thread, on 1 of the GPU's" in words_of(result)
