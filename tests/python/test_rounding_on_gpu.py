"""The rounding of everyday code on a real GPU."""

import numpy as np
import pytest

from conftest import reasons, rows_of
from gpu_races import raced, require_verified, uniform

pytestmark = pytest.mark.usefixtures("gpu")


JOBS = {
    "fft": (uniform, lambda xp, x: xp.fft.fft(x), [1000, 10**6]),
    "cumsum": (uniform, lambda xp, x: xp.cumsum(x, 0), [1000, 10**7]),
    "inv": (lambda n: uniform(n, n, dtype="f8"), lambda xp, a: xp.linalg.inv(a), [32, 1024]),
    "solve": (lambda n: uniform(n, n + 1), lambda xp, a: xp.linalg.solve(a[:, 1:], a[:, 0]), [30]),
}


@pytest.mark.parametrize("library", ["cupy", "torch"])
@pytest.mark.parametrize("job", JOBS)
def test_a_librarys_rounding_is_verified_and_a_slip_is_not(job, library):
    xp = pytest.importorskip(library)
    make, function, sizes = JOBS[job]
    on_cpu = lambda x: function(np, x)  # noqa: E731
    result = raced(make, on_cpu, lambda x: function(xp, x), library, sizes)
    require_verified(result, sizes)
    assert "TF32" not in result.answer
    wrong = raced(make, on_cpu, lambda x: function(xp, x) * 1.003, library, sizes)
    assert not rows_of(wrong, "gpu"), wrong.answer


@pytest.mark.parametrize("library", ["torch", "cupy", "jax"])
def test_the_lower_middle_value_is_no_median(library):
    module = pytest.importorskip("jax.numpy" if library == "jax" else library)
    lower = module.median if library == "torch" else lambda x: module.sort(x)[(x.size - 1) // 2]
    result = raced(uniform, np.median, lower, library, [1000])
    assert "rounding does not explain" in reasons(result)["gpu"]


def test_bfloat16_on_both_sides():
    torch = pytest.importorskip("torch")

    def on(device):
        torch.manual_seed(0)
        layers = torch.nn.Linear(64, 256), torch.nn.GELU(), torch.nn.Linear(256, 16)
        model = torch.nn.Sequential(*layers).to(device, torch.bfloat16)
        return lambda x: model(torch.as_tensor(x).bfloat16())

    result = raced(lambda n: uniform(n, 64), on("cpu"), on("cuda"), "torch", [1, 4096])
    require_verified(result, [1, 4096])
    assert result.answer.startswith("race bf16:")
    assert rows_of(result, "gpu")[-1]["work"]["output_bytes"] == 4096 * 16 * 2


def test_a_long_chain_in_f64():
    cupy = pytest.importorskip("cupy")

    def orbit(positions):
        velocities = 0 * positions
        for _ in range(400):
            apart = positions[None] - positions[:, None]
            pull = apart * ((apart * apart).sum(2, keepdims=True) + 0.01) ** -1.5
            velocities += 0.005 * pull.sum(1)
            positions = positions + 0.005 * velocities
        return positions

    start = uniform(30, 3, dtype="f8")
    assert not np.allclose(orbit(start), orbit(cupy.asarray(start)).get(), rtol=1e-12, atol=0)
    require_verified(raced(lambda n: start, orbit, orbit, "cupy", [1]), [1])
