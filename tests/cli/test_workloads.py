"""Each workload's saved result against NumPy, which shares nothing with gpubench's references."""

import math

import numpy as np
import pytest

RNG = np.random.default_rng(1)


@pytest.fixture
def result_of(gpubench, tmp_path):
    def run(workload, *inputs, flags=(), name=""):
        gpubench.require(workload)
        for index, array in enumerate(inputs):
            np.save(tmp_path / f"{index}.npy", array)
        files = [f"--input={index}.npy" for index in range(len(inputs))]
        (row,) = gpubench.rows(
            f"--filter=^{workload}$", "--variants=openmp", "--save-output=.", *files, *flags
        )
        return np.load(tmp_path / f"{workload}-{row['dtype']}-openmp-{row['size']}{name}.npy")

    return run


def entropy(image):
    shares = np.histogram(image, 256)[0] / image.size
    return -sum(share * math.log2(share) for share in shares if share)


@pytest.mark.parametrize(
    ("workload", "shapes", "expected"),
    [
        ("axpy", [99, 99], lambda x, y: 0.75 * x + y),
        ("dot", [99, 99], np.dot),
        ("gemv", [(9, 9), 9], np.matmul),
        ("gemm", [(9, 9), (9, 9)], np.matmul),
        ("smallgemm", [(3, 16, 16), (3, 16, 16)], np.matmul),
        ("fft", [97], np.fft.fft),
        ("fftconv", [9000, 30], np.convolve),
        ("fftconv", [30, 100], np.convolve),
        ("ufunc", [(5, 7)], lambda a: np.exp(a).ravel()),
        ("entropy", [(40, 50)], entropy),
        ("intensity", [50], lambda x: x * np.polyval(np.ones(257), 0.99999)),
    ],
)
def test_results_equal_numpys(result_of, workload, shapes, expected):
    inputs = [RNG.normal(size=shape) for shape in shapes]
    np.testing.assert_allclose(result_of(workload, *inputs), expected(*inputs), 1e-12, 1e-12)


@pytest.mark.parametrize("dtype", ["<c8", ">c16"])
def test_fft_takes_and_gives_complex_files(result_of, dtype):
    signal = np.asfortranarray(RNG.normal(size=(6, 5)) + 1j * RNG.normal(size=(6, 5)), dtype)
    spectrum = result_of("fft", signal)
    assert spectrum.itemsize == signal.itemsize
    np.testing.assert_allclose(spectrum, np.fft.fft(signal.ravel()), atol=1e-5)


def test_lu_factors_the_transpose_of_a_c_order_file(result_of):
    a = RNG.normal(size=(20, 20))
    factors, rows = result_of("lu", a).T, a.T.copy()
    for row, pivot in enumerate(result_of("lu", a, name="-pivots") - 1):
        rows[[row, pivot]] = rows[[pivot, row]]
    np.testing.assert_allclose(
        (np.tril(factors, -1) + np.eye(20)) @ np.triu(factors), rows, atol=1e-13
    )


def test_chase_walks_lists_of_unequal_length(result_of):
    digests = result_of("chase", np.array([3, -1, -1, 2], np.int32), flags=["--param=chains=2"])
    assert list(digests) == [(1 * 5 + 4) * 5 + 3, 2]


@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize(
    ("dist", "cdf"),
    [("uniform", lambda x: x), ("normal", lambda x: (1 + math.erf(x / 2**0.5)) / 2)],
)
def test_variates_follow_their_distribution_and_the_seed(result_of, dtype, dist, cdf):
    flags = ["--sizes=1e5", f"--dtype={dtype}", f"--param=dist={dist}"]
    values = result_of("random", flags=flags)
    shares = np.array([cdf(value) for value in np.sort(values)])
    # Kolmogorov and Smirnov's bound at 0.1%.
    assert np.abs(shares - np.linspace(0, 1, values.size)).max() < 1.95 / values.size**0.5
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.015
    assert not np.array_equal(values, result_of("random", flags=[*flags, "--seed=1"]))


@pytest.mark.parametrize(
    "workload", ["dot", "gemv", "gemm", "lu", "fft", "fftconv", "ufunc", "entropy", "intensity"]
)
@pytest.mark.parametrize("value", [0, 0.1, -1e-30])
def test_constant_f32_data_verify(result_of, workload, value):
    assert np.isfinite(result_of(workload, np.full((128, 128), value, np.float32))).all()


@pytest.mark.parametrize(
    ("flags", "data", "cause"),
    [
        ("--filter=^gemm", np.ones((2, 2, 4)), "is 2x2x4, and 'a' needs a shape such as 4x4"),
        ("--filter=lu", np.ones(10), "has 10 elements, and 'a' needs 9"),
        ("--filter=dot", [1, np.inf], "element 1 of x is inf"),
        ("--filter=gemv", np.full(4, 3e38, np.float32), "could overflow f32"),
        ("--filter=ufunc", [1.0, 1000.0], "element 1 (1000) has no finite result"),
        ("--filter=ufunc --param=op=sqrt", [-1.0], "no finite result"),
        ("--filter=random", [1.0], "it takes 0"),
        ("--filter=chase", [1, 0], "node 0 is reached twice"),
        ("--filter=chase", [5, -1], "links to node 5"),
        ("--filter=chase", [-1, -1], "no list reaches node 1"),
    ],
)
def test_data_that_do_not_suit(gpubench, tmp_path, flags, data, cause):
    np.save(tmp_path / "in.npy", data)
    assert cause in gpubench.refusal(*flags.split(), "--input=in.npy")


def test_matrices_show_their_shape(gpubench):
    gpubench.require("gemv")
    assert " 1e3  32x32 " in gpubench.quick("--filter=gemv", "--sizes=1e3").stdout
    assert gpubench.rows("--filter=gemv", "--sizes=1e3")[0]["shape"] == [32, 32]


def test_random_has_no_upload(gpubench):
    names = gpubench("--filter=random", "--sizes=10", "--benchmark_list_tests").stdout
    assert "d2h" in names
    assert "h2d" not in names


def test_a_sweep_saves_each_values_result(gpubench, tmp_path):
    gpubench.quick("--filter=intensity", "--sizes=9", "--param=ops=1,3", "--save-output=.")
    one, three = (np.load(tmp_path / f"intensity-f32-serial-9-ops={ops}.npy") for ops in (1, 3))
    np.testing.assert_allclose(three, 2 * one, 1e-4)


def test_a_choice_leaves_out_the_workloads_that_lack_it(gpubench):
    done = gpubench.quick("--filter=histc|random", "--sizes=10", "--param=dist=constant")
    assert "left out random: it has no dist=constant" in done.stderr
    assert "histc f32" in done.stdout


def test_the_run_ends_with_a_summary_of_every_workload(gpubench):
    workloads = gpubench.json("list")["workloads"]
    text = gpubench.quick("--sizes=10,100").stdout
    assert text.count("\n") <= 45
    summary, answers = text.split("Summary: ")[1].split("\n\n")
    assert [line.split()[0] for line in summary.splitlines()[3:] if not line.startswith(" ")] == [
        one["name"] for one in workloads if "serial" not in one["unavailable"]
    ]
    assert "histc f32: use " in answers
