"""The real array libraries: on the GPU if there is one, and on the CPU."""

import numpy as np
import pytest

from conftest import numba_double, quick_race, reasons, rows_of, values, verified_once, words_of
from gpubench import arrays


def singles(size):
    return values(size, "f4")


@pytest.mark.parametrize("library", ["torch", "cupy", "jax", "numba"])
def test_a_race_on_the_gpu(library, gpu):
    pytest.importorskip(library)
    double = numba_double() if library == "numba" else lambda x: x * 2
    result = quick_race(singles, lambda x: x * 2, double, arrays=library, max_time=30)
    assert result.ok, result.answer
    rows = rows_of(result, "gpu")
    assert [row["timer"] for row in rows] == ["resident", "h2d", "d2h", "total"]
    assert rows[0]["function"]["trace"]["kernels"] >= 1


def test_work_on_another_stream_is_waited_for(gpu):
    torch = pytest.importorskip("torch")
    stream = torch.cuda.Stream()

    def aside(data):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(4_000_000)  # cycles, and so over a millisecond
            return data * 2

    result = quick_race(singles, lambda x: x * 2, aside, arrays="torch", max_time=30)
    assert rows_of(result, "aside")[0]["real_time"] > 1e6


def test_pytorchs_arrays_on_its_cpu_device():
    pytest.importorskip("torch")
    library = arrays.torch_library("cpu")
    data = np.arange(3, dtype="f4")
    bound, found = verified_once(lambda x: x.mul_(2).sum().requires_grad_(), library, data)
    assert (found, data.tolist()) == (6, [0, 1, 2])
    restore, call = bound.timed_call("resident", 1)
    assert [(restore(), call().item())[1] for _ in range(2)] == [6, 6]


def test_bfloat16_may_not_stand_for_float32():
    torch = pytest.importorskip("torch")
    halves = {"a": np.copy, "b": lambda x: torch.from_numpy(x).bfloat16()}
    assert quick_race(singles, halves, rtol=0.01).ok
    assert not quick_race(singles, halves).ok


def test_a_bfloat16_result_is_downloaded_in_its_own_bytes():
    torch = pytest.importorskip("torch")
    assert arrays.download(torch.ones(4, dtype=torch.bfloat16)).dtype == torch.bfloat16
    result = quick_race(singles, lambda x: torch.from_numpy(x).bfloat16())
    assert rows_of(result, "cpu")[0]["work"]["output_bytes"] == 200


@pytest.mark.parametrize("widens", [False, True])
def test_a_network_in_bfloat16_is_held_to_its_own_precision(widens):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    first, second = torch.nn.Linear(64, 64).bfloat16(), torch.nn.Linear(64, 8).bfloat16()

    def network(layer, activation=torch.relu):
        def function(x):
            out = layer(second, activation(layer(first, torch.from_numpy(x).bfloat16())))
            return out.float() if widens else out

        return function

    def unfused(linear, x):
        return x @ linear.weight.T + linear.bias

    functions = {
        "fused": network(torch.nn.Linear.__call__),
        "unfused": network(unfused),
        "gelu": network(unfused, torch.nn.functional.gelu),
    }
    make = lambda n: np.random.default_rng(0).standard_normal((n, 64), "f4")  # noqa: E731
    result = quick_race(make, functions, max_time=30)
    assert list(reasons(result)) == ["gelu"]
    assert rows_of(result, "unfused")[0]["verified"]
    assert result.answer.startswith("race bf16:")


def test_jax_that_compiles_in_every_call_is_told_so():
    jax = pytest.importorskip("jax")

    def loss(x):
        return (x**2).sum()

    once = jax.jit(jax.grad(loss))
    functions = {"once": once, "always": lambda x: jax.jit(jax.grad(loss))(x)}
    with jax.default_device(jax.devices("cpu")[0]):
        result = quick_race(singles, functions, max_time=30)
    assert list(reasons(result, "skipped")) == ["always"]
    assert "it compiles in every call" in words_of(result)


def test_jax_is_asked_in_f64_whether_it_only_rounds():
    jax = pytest.importorskip("jax")
    functions = {
        "numpy": np.median,
        "right": jax.numpy.median,
        "lower": lambda x: jax.numpy.sort(x)[(x.size - 1) // 2],
    }
    with jax.default_device(jax.devices("cpu")[0]):
        result = quick_race(lambda n: values(n, "f4"), functions, sizes=[1000])
    assert list(reasons(result)) == ["lower"]
    assert "rounding does not explain" in reasons(result)["lower"]


def test_jaxs_arrays_on_its_default_device():
    jax = pytest.importorskip("jax")
    library = arrays.Library(arrays.jax_library(jax.default_backend()).upload, lambda: None)
    data = np.arange(300, dtype="f4")
    bound, found = verified_once(jax.jit(lambda x: x + 1, donate_argnums=0), library, data)
    restore, call = bound.timed_call("resident", 1)
    assert found.tolist() == (restore(), call())[1].tolist() == (data + 1).tolist()
    with pytest.raises(Exception, match="would narrow float64 to float32"):
        library.upload(np.ones(3))


def test_a_result_that_is_still_pending_is_waited_for():
    waits = []

    class Pending:
        def __array__(self, dtype=None, copy=None):
            return np.ones(1)

        def block_until_ready(self):
            waits.append(self)

    made = []
    assert quick_race(cpu=lambda x: made.append(Pending()) or made[-1]).ok
    assert waits == made


def test_tensors_may_be_inputs_or_results():
    torch = pytest.importorskip("torch")
    assert quick_race(torch.rand, {"a": torch.sum, "b": lambda x: x.numpy().sum()}).ok
    assert not reasons(quick_race(cpu={"a": np.sum, "b": lambda x: torch.from_numpy(x).sum()}))
