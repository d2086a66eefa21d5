"""Each workload's saved result against NumPy, which shares nothing with gpubench's references."""

import math
import re

import numpy as np
import pytest

csr_matrix = pytest.importorskip("scipy.sparse").csr_matrix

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


def wilkinson(order):
    """Its last column doubles at each step of the elimination."""
    matrix = np.eye(order) - np.tri(order, k=-1)
    matrix[:, -1] = 1
    return matrix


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
        ("sort", [9000], np.sort),
        ("scan", [9000], np.cumsum),
        ("solve", [(37, 5, 5), (37, 5, 1)], np.linalg.solve),
        ("solve", [(2, 3, 4, 4), (2, 3, 4, 1)], np.linalg.solve),
        ("solve", [(5, 5), (5, 1)], np.linalg.solve),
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


def test_integer_keys_and_sums_keep_their_type(result_of):
    values = RNG.integers(-(2**31), 2**31, 70_001, np.int32)
    np.testing.assert_array_equal(result_of("sort", values), np.sort(values))
    longs = values.astype(np.int64) << 31
    np.testing.assert_array_equal(result_of("scan", longs), np.cumsum(longs))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("size", "odd"), [(2, 2), (37, 1), (70_001, 3), (70_001, 60_000)])
def test_infinite_keys_are_sorted(result_of, dtype, threads, size, odd):
    keys = RNG.normal(size=size).astype(dtype)
    most = np.finfo(dtype).max
    keys[RNG.permutation(size)[:odd]] = np.resize([np.inf, -np.inf, most, -most], odd)
    found = result_of("sort", keys, flags=[f"--threads={threads}"])
    np.testing.assert_array_equal(found, np.sort(keys))


def test_infinite_keys_are_sorted_on_the_gpu(with_gpu, tmp_path):
    np.save(tmp_path / "keys.npy", np.resize([1, np.inf, -2, -np.inf], 70_001))
    rows = with_gpu.rows("--filter=sort", "--input=keys.npy", "--variants=cuda")
    assert {row["verified"] for row in rows} == {True}


def test_sort_says_that_it_flattens(gpubench, tmp_path):
    gpubench.require("sort")
    np.save(tmp_path / "in.npy", np.eye(3))
    assert "would sort each row" in gpubench.quick("--filter=sort", "--input=in.npy").stderr


def test_periodic_values_keep_their_sums_accurate(result_of):
    values = np.tile(np.float32([0.1, 0.2, -0.3, 0]), 250_000)
    np.testing.assert_allclose(result_of("scan", values), values.cumsum(dtype="f8"), atol=0.01)


def test_sums_that_all_cancel_verify(result_of):
    row = np.append(np.full(1000, -0.1), 100)
    for workload, matrix in (("dot", [row]), ("spmv", [row, np.arange(1001), [0, 1001]])):
        assert abs(result_of(workload, *matrix, np.ones(1001))) < 1e-10


@pytest.mark.parametrize(
    ("workload", "inputs"),
    [("spmv", [[1.0], [0], [0, 1], np.ones((2, 2))]), ("solve", [np.eye(2), np.ones((2, 2))])],
)
def test_several_columns_are_refused(gpubench, tmp_path, workload, inputs):
    for index, array in enumerate(inputs):
        np.save(tmp_path / f"{index}.npy", array)
    files = (f"--input={index}.npy" for index in range(len(inputs)))
    assert "has several columns" in gpubench.refusal(f"--filter={workload}", *files)


def test_solve_allows_for_growth_and_for_each_systems_scale(result_of):
    a, b = np.tile(wilkinson(16), (20, 1, 1)), RNG.normal(size=(20, 16, 1))
    np.testing.assert_allclose(result_of("solve", a, b), np.linalg.solve(a, b), atol=1e-9)
    x = result_of("solve", np.float32([[[1e-20]], [[1]]]), np.float32([[1e-20], [1e19]]))
    np.testing.assert_allclose(x, [[1], [1e19]], 1e-6)


def test_solve_pivots_and_takes_its_order_from_the_file(result_of):
    x = result_of("solve", np.array([[1e-20, 1], [1, 1]]), np.array([1.0, 2.0]))
    assert x.tolist() == [1, 1]


def test_solve_verifies_matrices_of_every_condition(result_of):
    a = RNG.normal(size=(5000, 6, 6)) * 10 ** RNG.uniform(-3, 3, (5000, 6, 1))
    assert result_of("solve", a).shape == (5000, 6)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_spmv_takes_scipys_arrays(result_of, threads):
    dense = RNG.normal(size=(40, 300)).astype(np.float32) * (RNG.random((40, 300)) < 0.01)
    dense[[0, 17, 38, 39]] = 0
    dense[5] = 1  # several threads share this row
    matrix, x = csr_matrix(dense), RNG.normal(size=300).astype(np.float32)
    arrays = (matrix.data, matrix.indices.astype(np.int64), matrix.indptr, x)
    y = result_of("spmv", *arrays, flags=[f"--threads={threads}"])
    assert y.dtype == np.float32
    np.testing.assert_allclose(y, dense @ x, atol=1e-4)


@pytest.mark.parametrize(
    ("indices", "indptr", "cause"),
    [
        ([0, 1], [0, 1], "must go from 0 to the 2 entries"),
        ([0, 1], [1, 2, 3], "indptr goes from 1 to 3"),
        ([0, 1], [2], "indptr goes from 2 to 2"),
        ([0, 1], [0, 5, 2], "indptr falls at element 2"),
        ([0, -1], [0, 1, 2], "negative column -1"),
        ([0, 2], [0, 1, 2], "give a longer x as the fourth --input"),
        ([0], [0, 1, 2], "has 1 elements, and 'indices' needs 2"),
        ([0, 0.5], [0, 1, 2], "0.5"),
    ],
)
def test_arrays_that_are_no_csr_matrix(gpubench, tmp_path, indices, indptr, cause):
    for index, array in enumerate(([1.0, 2.0], indices, indptr)):
        np.save(tmp_path / f"{index}.npy", array)
    assert cause in gpubench.refusal("--filter=spmv", *(f"--input={k}.npy" for k in range(3)))


@pytest.mark.parametrize(
    ("pattern", "longest", "is_near_diagonal"),
    [("banded", 10, True), ("random", 10, False), ("skewed", 1000, False)],
)
def test_generated_sparse_patterns(gpubench, tmp_path, pattern, longest, is_near_diagonal):
    gpubench.quick("--filter=spmv", "--sizes=1e4", f"--param=pattern={pattern}", "--save-input=.")
    parts = (np.load(next(tmp_path.glob(f"*-{name}-*"))) for name in ("data", "indices", "indptr"))
    matrix = csr_matrix(tuple(parts))
    assert matrix.has_canonical_format
    assert matrix.shape[0] == 1000
    assert np.diff(matrix.indptr).max() == pytest.approx(longest, abs=1)
    entries = matrix.tocoo()
    assert (np.abs(entries.row - entries.col).max() < 10) == is_near_diagonal


def test_generated_keys(gpubench, tmp_path):
    gpubench.require("sort")
    flags = ["--sizes=1e4", "--dtype=i32", "--param=dist=uniform,sorted,few", "--save-input=."]
    gpubench.quick("--filter=sort", *flags)
    few, ordered, uniform = map(np.load, sorted(tmp_path.glob("*.npy")))
    assert np.unique(few).size == 16
    assert (np.diff(ordered) > 0).all()
    assert (np.abs(np.histogram(uniform, 4, (-(2**31), 2**31))[0] - 2500) < 200).all()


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
    "workload",
    ["dot", "gemv", "gemm", "lu", "fft", "fftconv", "ufunc", "entropy", "intensity", "scan"],
)
@pytest.mark.parametrize("value", [0, 0.1, -1e-30])
def test_constant_f32_data_verify(result_of, workload, value):
    assert np.isfinite(result_of(workload, np.full((128, 128), value, np.float32))).all()


@pytest.mark.parametrize(
    ("flags", "data", "cause"),
    [
        ("--filter=^gemm", np.ones((2, 2, 4)), "is 2x2x4, and 'a' needs a shape such as 4x4"),
        ("--filter=lu", np.ones(10), "has 10 elements, and 'a' needs 9, to be 3x3"),
        ("--filter=dot", [1, np.inf], "element 1 of x is inf"),
        ("--filter=gemv", np.full(4, 3e38, np.float32), "could overflow f32"),
        ("--filter=ufunc", [1.0, 1000.0], "element 1 (1000) has no finite result"),
        ("--filter=ufunc --param=op=sqrt", [-1.0], "no finite result"),
        ("--filter=random", [1.0], "it takes 0"),
        ("--filter=sort", [1.0, np.nan], "key 1 is nan"),
        ("--filter=scan", np.full(4, 3e38, np.float32), "could overflow f32"),
        ("--filter=scan", np.full(70_000, 32_000, np.int16), "overflow i32; use --dtype=i64"),
        ("--filter=solve", wilkinson(32).astype("f4"), "grows too much under partial pivoting"),
        ("--filter=solve", np.float32(np.eye(32) / 33 + np.tri(32, k=-1).T), "could overflow f32"),
        ("--filter=spmv", [1.0], "give three --input files"),
        ("--filter=solve", [np.eye(3), np.arange(9.0).reshape(3, 3)], "matrix 1 is singular"),
        ("--filter=solve", np.ones((2, 33, 33)), "has 33 columns, and order is at most 32"),
        ("--filter=solve", np.ones((2, 4, 2)), "is 2x4x2, and 'a' needs a shape such as 4x2x2"),
        ("--filter=solve --param=order=8", np.eye(3), "order is 8, and 'in.npy' has 3 columns"),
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
    assert "histc f32" in " ".join(answers.split())
    assert ": use " in answers


def test_the_summary_names_a_workload_that_could_not_run(gpubench):
    selection = ("--filter=^(fill|scan|histc|smallgemm)$", "--sizes=2^20", "--max-memory=20MB")
    (line,) = re.findall("Not run: .*", gpubench.quick(*selection).stdout)
    assert line.startswith("Not run: smallgemm on the CPU: needs")
