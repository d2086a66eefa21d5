"""TF32 on a real GPU is timed and named, and excuses nothing else."""

import numpy as np
import pytest

from conftest import python, reasons, words_of
from gpu_races import raced, require_verified, uniform

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("kind", ["conv", "lstm"])
def test_pytorchs_tf32_is_timed_and_named(kind):
    torch = pytest.importorskip("torch")

    def on(device, factor=1):
        torch.manual_seed(0)
        model = torch.nn.Conv2d(64, 64, 3) if kind == "conv" else torch.nn.LSTM(64, 256)
        model = model.to(device).requires_grad_(False)
        return lambda x: factor * model(torch.as_tensor(x))[0]

    def make(batch):
        return uniform(batch, 64, 16, 16) if kind == "conv" else uniform(16, batch, 64)

    result = raced(make, on("cpu"), on("cuda"), "torch", [64])
    require_verified(result, [64])
    if torch.cuda.get_device_capability() >= (8, 0):
        assert "TF32" in result.answer
        assert "torch.backends.cudnn.allow_tf32 = False" in words_of(result)
    assert torch.backends.cudnn.allow_tf32
    assert reasons(raced(make, on("cpu"), on("cuda", 1.0005), "torch", [64]))


def test_tf32_that_was_set_by_pytorchs_newer_names():
    pytest.importorskip("torch", "2.9")
    script = """
import gpubench, numpy, torch
torch.backends.cuda.matmul.fp32_precision = "tf32"
make = lambda n: numpy.random.default_rng(0).standard_normal((n, n), "f4")
square = lambda a: a @ a
print(gpubench.race(make, square, {"gpu": square}, arrays="torch", sizes=[256], quick=True).ok)
assert torch.backends.cuda.matmul.fp32_precision == "tf32"
"""
    done = python("-c", script)
    assert (done.stdout, done.returncode) == ("True\n", 0), done.stderr


@pytest.mark.parametrize("size", [10**4, 10**5, 10**6])
def test_atomic_sums_are_not_put_down_to_tf32(size):
    torch = pytest.importorskip("torch")

    def on_gpu(keys, values):
        return torch.zeros(20, device="cuda").index_add_(0, keys, values)

    def make(size):
        return np.arange(size) % 20, uniform(size)

    result = raced(make, lambda keys, values: np.bincount(keys, values), on_gpu, "torch", [size])
    require_verified(result, [size])
    assert "TF32" not in result.answer


def test_jaxs_tf32_is_timed_and_named():
    jax = pytest.importorskip("jax")
    result = raced(lambda n: uniform(n, n), lambda a: a @ a, jax.jit(lambda a: a @ a), "jax", [256])
    require_verified(result, [256])
    if float(jax.devices()[0].compute_capability) >= 8:
        assert "jax_default_matmul_precision" in result.answer
