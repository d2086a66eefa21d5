import os
import re
import subprocess
import sys
from pathlib import Path

# Before the libraries read it. Tests run side by side, and idle threads spin.
os.environ["OMP_NUM_THREADS"] = "2"

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build"))

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join([sys.path[0], os.environ.get("PYTHONPATH", "")])
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or JAX leaves other tests no memory


@pytest.fixture(scope="module")
def has_gpu():
    probe = quick_race(gpu=np.sum, arrays="numpy", trace=False)
    return bool(probe.to_dict()["gpubench"]["machine"]["gpu"])


@pytest.fixture
def gpu(has_gpu):
    if not has_gpu:
        pytest.skip("needs a GPU")


def values(size, dtype="f8"):
    return (np.random.default_rng(size).random(size) * 100).astype(dtype)


def quick_race(make=values, cpu=np.sum, gpu=None, **keywords):
    from gpubench import race

    return race(make, cpu, gpu, **{"sizes": [100], "quick": True, "max_time": 3, **keywords})


def numba_double():
    cuda = pytest.importorskip("numba.cuda")

    @cuda.jit
    def kernel(data):
        k = cuda.grid(1)
        if k < data.size:
            data[k] *= 2

    try:
        kernel[1, 1](cuda.to_device(values(1, "f4")))
    except AttributeError as error:
        if "row_stack" not in str(error):
            raise
        pytest.skip("this numba-cuda needs NumPy below 2.5")
    return lambda data: kernel[(data.size + 255) // 256, 256](data)


def verified_once(function, library, *arguments):
    """As a GPU function on that library's arrays; and the host values that a check gets of it."""
    from gpubench.calls import GpuFunction
    from gpubench.cases import Case, Entry
    from gpubench.verify.judge import Rules
    from gpubench.verify.outcome import Given

    entry = Entry("gpu", function, True, "any")
    case = Case(1, Given(arguments), Rules(np.array_equal, None), entry)
    bound = GpuFunction(entry, case, library, None)
    for step in bound.kept_call(False):
        step()
    bound.keep_as_expected()
    return bound, case.judge.expected


def rows_of(result, variant):
    return [row for row in result.to_dict()["benchmarks"] if row["variant"] == variant]


def reasons(result, key="failed"):
    return {point["variant"]: point["reason"] for point in result.to_dict()["gpubench"][key]}


def outcome_of(reference, other, make=values, **keywords):
    """ "verified", or else "FAILED", "skipped" or "not verified", with the reason."""
    result = quick_race(make, {"reference": reference, "other": other}, **keywords)
    rows = rows_of(result, "other")
    assert result.ok == (not reasons(result))
    if reason := reasons(result).get("other"):
        return f"FAILED: {reason}"
    if not rows:
        return f"skipped: {reasons(result, 'skipped')['other']}"
    assert all(row["verified"] for row in rows) == ("not verified" not in words_of(result))
    return next(
        (f"not verified: {row['check']}" for row in rows if not row["verified"]), "verified"
    )


def words_of(result):
    return " ".join(result.answer.split())


def without_digits(text):
    """A saved time is rounded, which can change the last digit shown."""
    return re.sub(r"[\d.~\s]+", " ", text)


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=600, check=False, **options
    )
