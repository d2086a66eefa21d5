"""Inputs as users have them, their unit, the CPU's threads, and a race with no GPU."""

import shlex
import time
from functools import cache

import numpy as np
import pytest
import scipy.sparse
from threadpoolctl import ThreadpoolController, threadpool_limits

from conftest import outcome_of, python, quick_race, rows_of, values, words_of
from gpubench import race


def test_one_real_input_has_no_sizes_and_is_left_as_it_was():
    image = values(100).reshape(10, 10)
    result = race((image, 2), lambda pixels, by: np.multiply(pixels, by, out=pixels), quick=True)
    assert result.ok
    assert [row["function"]["inputs"] for row in rows_of(result, "cpu")] == ["float64[10, 10], 2"]
    assert " at 1" not in result.answer
    assert np.array_equal(image.ravel(), values(100))


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"make": np.ones(3)}, "one input has no sizes"),
        ({"unit": " "}, "unit is ' '; give a word"),
        ({"gpu": "cuda"}, "gpu is 'cuda'; give a function, or 'auto'"),
        ({"gpu": "auto", "arrays": "numba"}, "arrays is 'numba'; auto takes"),
        ({"threads": 0}, "threads"),
    ],
)
def test_mistakes_are_named(keywords, words):
    with pytest.raises(ValueError, match=words):
        quick_race(**keywords)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64"])
def test_tensors_stay_tensors_with_their_strides(dtype):
    torch = pytest.importorskip("torch")
    seen = set()

    def make(size):
        table = torch.arange(3.0 * size).to(getattr(torch, dtype)).reshape(size, 3)
        return {"column": table[:, 1], "mask": np.ones(size)}, torch.ones(2, requires_grad=True)

    def function(parts, weights):
        column = parts["column"]
        seen.add((str(column.dtype), column.stride(), type(parts["mask"]), weights.requires_grad))
        return column.mul_(2)

    assert quick_race(make, function).ok
    assert seen == {(f"torch.{dtype}", (3,), np.ndarray, True)}


def test_rounding_is_told_from_a_mistake_in_tensors_too():
    torch = pytest.importorskip("torch")

    def make(size):
        return torch.from_numpy(values(size, "f4") - 50)

    def backwards(x):
        return x.sum() - x.flip(0).cumsum(0).flip(0) + x

    assert outcome_of(lambda x: x.cumsum(0), backwards, make, sizes=[10_000]) == "verified"
    assert outcome_of(lambda x: x.cumsum(0), lambda x: x.cumsum(0) - x, make).startswith("FAILED")


def test_a_sparse_matrix_gives_the_race_its_type():
    def make(size):
        return scipy.sparse.random(size, size, 0.1, "csr", "f4", random_state=0)

    assert quick_race(make, lambda matrix: matrix @ matrix).answer.startswith("race f32")


def test_sparse_matrices_reach_pytorch_and_come_back():
    pytest.importorskip("torch")
    from gpubench.sparse import entries_of, sparse_for_torch

    matrix = scipy.sparse.random(30, 20, 0.1, "coo", random_state=0)
    there = entries_of(sparse_for_torch(matrix, "cpu"))
    assert all(np.array_equal(there[key], part) for key, part in entries_of(matrix).items())


def test_the_unit_stays_text_in_the_answer_and_the_plots(tmp_path):
    result = quick_race(sizes=[10, 100], unit="<b>$px$")
    assert "at 100 <b>$px$." in result.answer
    result.plot(tmp_path / "run.html")
    result.plot(tmp_path / "run.svg")
    assert "<b>" not in (tmp_path / "run.html").read_text()
    assert "&lt;b&gt;$px$" in (tmp_path / "run.svg").read_text()


@cache
def blas_pools():
    """Finding them can take longer than the calls that the tests tell apart."""
    return ThreadpoolController().select(user_api="blas")


def blas_threads():
    return max(pool["num_threads"] for pool in blas_pools().info())


def test_the_cpu_gets_its_best_number_of_threads_and_the_user_theirs_back():
    def best_on_three(x):
        time.sleep(0.0005 if blas_threads() == 3 else 0.02)
        return x.sum()

    with threadpool_limits(1):
        result = quick_race(cpu=best_on_three, threads=4, max_time=60)
        assert blas_threads() == 1
    assert rows_of(result, "best_on_three")[0]["threads_used"] == 3
    assert "On the CPU: 3 threads at 100." in words_of(result)


def test_the_threads_are_given_back_after_an_exception():
    def needs_one(x):
        assert blas_threads() == 1
        return x.sum()

    with threadpool_limits(1):
        assert not quick_race(cpu=needs_one, threads=2).ok
        assert blas_threads() == 1


def test_with_no_gpu_the_next_step_is_a_command_that_runs(has_gpu):
    if has_gpu:
        pytest.skip("needs a machine with no GPU")
    result = quick_race(cpu=np.sort, gpu="auto", sizes=[10, 10_000])
    assert result.ok
    assert "Next: run this again on a machine with a GPU" in words_of(result)
    command = shlex.split(result.answer.splitlines()[-1])
    assert command[:2] + command[3:5] == [
        "gpubench",
        "predict",
        "--bytes-in=80000",
        "--bytes-out=80000",
    ]
    assert "RTX 4070" in python("-m", *command).stdout
