"""The examples run: on the GPU if there is one, and on the CPU."""

import pytest

from conftest import ROOT, numba_double, python


def answer_of(example):
    done = python(ROOT / "examples" / example)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def test_the_entropy_example(has_gpu):
    pytest.importorskip("torch")
    answer = answer_of("entropy.py")
    assert "FAILED" not in answer
    for words in ("What entropy_torch does", "launches", "waits") if has_gpu else ("No GPU",):
        assert words in answer


@pytest.mark.parametrize(("example", "unit"), [("model.py", "samples"), ("training.py", "images")])
def test_the_examples_of_auto(example, unit, has_gpu):
    pytest.importorskip("torch")
    answer = answer_of(example)
    assert "FAILED" not in answer
    assert "not verified" not in answer
    for words in (unit, "What auto does" if has_gpu else "gpubench predict"):
        assert words in answer


def test_the_decorator_example(has_gpu):
    if has_gpu:
        numba_double()
    answer = answer_of("decorator.py")
    assert "First call: add_one took" in answer
    caught = ("njit at 10: it ran nothing on the GPU", "Data already on the GPU: the GPU wins from")
    for words in caught if has_gpu else ("No GPU",):
        assert words in answer
