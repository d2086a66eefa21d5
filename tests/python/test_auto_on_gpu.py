"""gpu="auto", the lines at fault, the fixes and the staged copies, on a real GPU."""

import inspect

import numpy as np
import pytest
import scipy.integrate
import scipy.ndimage
import scipy.signal
import scipy.sparse
import scipy.stats

import gpubench
from conftest import quick_race, rows_of, values
from lacking import LACKING
from models import MODELS, labelled, model_and_maker, torch, training

pytestmark = pytest.mark.usefixtures("gpu")


def auto(make, function, sizes, **keywords):
    result = quick_race(make, function, "auto", sizes=sizes, max_time=30, **keywords)
    assert result.ok, result.answer
    assert {row["size"] for row in rows_of(result, "auto") if row["verified"]} == set(sizes)
    return result


def tried(result):
    """Those that were applied and verified, whatever they gained."""
    return [trial["fix"] for trial in result.to_dict()["gpubench"].get("fixes", [])]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("name", MODELS)
def test_a_model(name, dtype):
    model, make = model_and_maker(name, dtype)
    auto(make, model, [1, 256])
    assert all(one.is_cpu for one in model.parameters())


def test_a_model_that_is_already_on_the_gpu():
    model, make = model_and_maker("mlp", torch.float32)
    auto(lambda batch: make(batch).cuda(), model.cuda(), [16])
    assert all(one.is_cuda for one in model.parameters())


def test_a_training_step():
    auto(labelled, training()[2], [2, 64])


def image(order):
    return values(order * order).reshape(order, order)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.exp(a - a.max(1, keepdims=True)) / np.prod(a.shape),
        lambda a: np.fft.irfft2(np.fft.rfft2(a) * np.ones(1)),
        lambda a: scipy.ndimage.gaussian_filter(a, 2),
        lambda a: scipy.signal.convolve2d(a, [[1.0, 2], [3, 4]]),
        lambda a: scipy.sparse.csr_matrix(a) @ a[0],
    ],
)
def test_numpy_and_scipy(function):
    pytest.importorskip("cupy")
    auto(image, function, [16, 512])


@pytest.mark.parametrize(
    "function",
    [
        *LACKING,
        lambda x: scipy.stats.skew(x),
        lambda x: scipy.stats.ttest_ind(x[:50], x[50:], equal_var=False).pvalue,
        lambda x: scipy.stats.pearsonr(x[:50], x[50:]).pvalue,
        lambda x: scipy.signal.find_peaks(x, height=0.5 * x.max())[0],
        lambda x: np.histogram2d(x, x, bins=[np.arange(0.0, 101, 10), [0, 50, 100]])[0],
        lambda x: scipy.integrate.cumulative_trapezoid(x),
    ],
)
def test_what_cupy_lacks(function):
    pytest.importorskip("cupy")
    auto(values, function, [100], fixes=False)


def test_jax():
    jax = pytest.importorskip("jax")
    weights = jax.numpy.ones((64, 64))
    auto(lambda n: jax.numpy.ones((n, 64)), jax.jit(lambda x: x @ weights), [16])


def test_the_line_of_a_wait():
    def polling(x):
        return sum(x[k].item() for k in range(50)) * x

    (wait,) = (one for one in auto(torch.rand, polling, [100]).findings if one.kind == "waits")
    assert (wait.line, wait.count) == (inspect.getsourcelines(polling)[1] + 1, 50)


@pytest.mark.parametrize("make", [torch.rand, values])
def test_a_graph_and_float32(make):
    def chain(x):
        for _ in range(10):
            x = x * 0.5 + 1
        return x

    result = auto(make, chain, [1000], fixes=["graph", "float32"])
    assert tried(result) == ["graph", "float32"][: 1 + (make is values)]


def test_the_gpu_is_whole_after_a_capture_that_failed():
    def shy(x):
        if torch.cuda.is_current_stream_capturing():
            x.sum().item()
        return ((x + 1) * 2 + 3) * 4

    assert not tried(auto(torch.rand, shy, [1000], fixes=["graph"]))
    assert torch.cuda.current_stream() == torch.cuda.default_stream()
    assert torch.rand(10, device="cuda").sum().item() > 0
    torch.cuda.empty_cache()
    assert tried(auto(torch.rand, lambda x: (x + 1) * 2 + 3, [1000], fixes=["graph"])) == ["graph"]


@pytest.mark.parametrize("library", ["torch", "cupy", "numba"])
def test_staged_copies_arrive_whole(library):
    pytest.importorskip(library)
    array = values(9_000_001)
    assert np.array_equal(gpubench.download(gpubench.upload(array, library)), array)


def test_staged_copies_keep_to_the_current_stream():
    tensor = torch.rand(20_000_000).bfloat16()
    with torch.cuda.stream(torch.cuda.Stream()):
        freed = torch.empty_like(tensor, device="cuda")
        torch.cuda._sleep(50_000_000)  # cycles
        freed.zero_()
        del freed  # whose memory the allocator now hands out, with that fill still to come
        on_gpu = gpubench.upload(tensor)
        torch.cuda._sleep(50_000_000)
        assert torch.equal(gpubench.download(on_gpu.mul_(2)), 2 * tensor)
