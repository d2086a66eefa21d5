"""Rectangular matrices, and rows of signals."""

import numpy as np
import pytest

RANDOM = np.random.default_rng(2)


@pytest.fixture
def run(gpubench, tmp_path):
    """The serial variant's row, its saved results, and the notices."""

    def on(workload, *arrays, extra=()):
        gpubench.require(workload)
        for index, array in enumerate(arrays):
            np.save(tmp_path / f"{index}.npy", array)
        inputs = [f"--input={index}.npy" for index in range(len(arrays))]
        flags = (f"--filter=^{workload}$", "--variants=serial", *inputs, *extra)
        notices = gpubench.quick(*flags, "--save-output=out").stderr
        files = sorted((tmp_path / "out").iterdir(), key=lambda file: len(file.name))
        return gpubench.rows(*flags)[0], [np.load(file) for file in files], notices

    return on


@pytest.mark.parametrize(
    ("shapes", "name"),
    [
        (((1000, 64), (64, 64)), "64000/total/columns:64"),
        (((3, 50), (50, 7)), "150/total/columns:50/b_columns:7"),
        (((9, 9), (9, 2)), "81/total/b_columns:2"),
        (((9, 9), (9, 9)), "81/total"),
    ],
)
def test_gemm(run, shapes, name):
    a, b = map(RANDOM.random, shapes)
    row, (c,), _ = run("gemm", a, np.asfortranarray(b))
    np.testing.assert_allclose(c, a @ b)
    assert row["name"] == f"gemm/f64/serial/{name}"
    assert row["work"]["flops"] == 2 * a.size * b.shape[1]


@pytest.mark.parametrize(("dtype", "saved", "step"), [("f16", "f2", 2**-10), ("bf16", "f4", 2**-7)])
def test_gemm_in_16_bits(run, dtype, saved, step):
    a, b = (RANDOM.integers(-100, 100, shape) / 64 for shape in ((40, 70), (70, 33)))
    row, (c,), _ = run("gemm", a.astype("f2"), b, extra=[f"--dtype={dtype}"])
    np.testing.assert_allclose(c, a @ b, rtol=step / 2)
    assert (c.dtype, row["dtype"], row["work"]["output_bytes"]) == (saved, dtype, 2 * c.size)


def test_16_bits_are_used_only_if_asked_for_and_if_they_will_do(run, gpubench):
    large = np.full((4, 4), 300.25, "f2")
    assert run("gemm", large, large)[0]["dtype"] == "f32"
    flags = ("--filter=^gemm", "--input=0.npy", "--input=1.npy")
    assert "could overflow f16" in gpubench(*flags, "--dtype=f16", status=2).stderr
    assert "--dtype=f16 times it as it is" in gpubench.quick(*flags).stderr


@pytest.mark.parametrize(("dtype", "kept_bits"), [("f16", 11), ("bf16", 8)])
def test_16_bits_that_are_asked_for_round_the_files(gpubench, tmp_path, dtype, kept_bits):
    a = RANDOM.uniform(1, 2, (6, 6)).astype("f4")
    np.save(tmp_path / "a.npy", a)
    flags = ("--filter=^gemm", "--input=a.npy", f"--dtype={dtype}", "--save-input=.")
    assert f"rounded 'a.npy' from f32 to {dtype}" in gpubench.quick(*flags).stderr
    step = 2.0 ** (1 - kept_bits)
    used = np.load(tmp_path / f"gemm-{dtype}-a-36.npy")
    np.testing.assert_array_equal(used, np.round(a / step) * step)


def test_nothing_is_rounded_to_infinity_or_unasked(gpubench, tmp_path):
    np.save(tmp_path / "a.npy", np.full((2, 2), 2**60 + 1))
    flags = ("--filter=^gemm", "--input=a.npy")
    assert "f64 cannot hold element 0" in gpubench.refusal(*flags)
    assert "which is too large; scale the values down" in gpubench.refusal(*flags, "--dtype=f16")


def test_gemv(run):
    a, x = RANDOM.random((1000, 64)), RANDOM.random(64)
    np.testing.assert_allclose(run("gemv", a, x)[1][0], a @ x)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(200, 7), (7, 200)])
def test_lu(run, shape, order):
    a = RANDOM.random(shape)
    _, (factors, pivots), _ = run("lu", np.asarray(a, order=order))
    for row, pivot in enumerate(pivots):
        a[[row, pivot - 1]] = a[[pivot - 1, row]]
    lower = np.tril(factors[:, :7], -1) + np.eye(shape[0], 7)
    np.testing.assert_allclose(lower @ np.triu(factors[:7]), a)


def test_a_flat_file_takes_the_columns_given(run):
    assert run("gemv", np.ones(12), extra=["--param=columns=4"])[0]["shape"] == [3, 4]


def test_square_rows_keep_their_names_and_params(gpubench):
    gpubench.require("gemm")
    (row,) = gpubench.rows("--filter=^gemm", "--sizes=100", "--variants=serial")
    assert (row["name"], row["params"]) == ("gemm/f64/serial/100/total", {})


def test_shapes_that_do_not_fit_are_refused(gpubench, tmp_path):
    np.save(tmp_path / "a.npy", np.ones((5, 3)))
    assert "its axis 0 must be 3 long, since 'a.npy' is 5x3" in gpubench.refusal(
        "--filter=^gemm", "--input=a.npy", "--input=a.npy"
    )
    assert "has 3 columns" in gpubench.refusal("--filter=lu", "--input=a.npy", "--param=columns=5")


@pytest.mark.parametrize("shape", [(6, 50), (2, 3, 50)])
def test_fft_of_each_row(run, shape):
    signals = RANDOM.random(shape)
    _, (spectra,), notices = run("fft", signals, extra=["--param=batch=6"])
    np.testing.assert_allclose(spectra, np.fft.fft(signals), atol=1e-12)
    assert "one signal" not in notices


def test_fft_says_that_it_flattens(run):
    assert "--param=batch=6 transforms each row" in run("fft", RANDOM.random((6, 50)))[2]
