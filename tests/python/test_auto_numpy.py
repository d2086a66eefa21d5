"""gpu="auto" for NumPy and SciPy code, on a stand-in for CuPy."""

import inspect
import sys
import warnings
from dataclasses import dataclass
from functools import lru_cache, partial, wraps

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import scipy.sparse
from numpy import sqrt
from scipy import ndimage
from scipy.special import erf
from scipy.stats import norm, t
from threadpoolctl import threadpool_limits

import stand_in_cupy
from conftest import quick_race, reasons, rows_of, values, words_of
from lacking import LACKING

WINDOW = np.ones(5) / 5
calls = []


@pytest.fixture(autouse=True)
def cupy(monkeypatch):
    stand_in_cupy.install(monkeypatch)
    with threadpool_limits(1):  # or the stand-in's BLAS would fight other tests for every core
        yield


def auto(function, make=values, **keywords):
    return quick_race(make, function, "auto", **{"fixes": False, **keywords})


def line_of(function, offset):
    return inspect.getsourcelines(function)[1] + offset


def helper(x):
    return np.convolve(x, WINDOW, "same")


def logged(function):
    @wraps(function)
    def wrapper(x):
        calls.append(1)
        return function(x)

    return wrapper


def imports_within(x):
    import numpy
    from scipy.ndimage import uniform_filter1d

    return uniform_filter1d(x, 3) + numpy.zeros(len(x))


def without_warnings(x):
    with np.errstate(divide="ignore"):
        return 1 / x


@lru_cache
def ramp(count):
    return np.arange(count)


class Settings(dict):
    def __init__(self, **values):
        super().__init__(values)
        self.__dict__ = self


SETTINGS = Settings(window=WINDOW)


class Base:
    def apply(self, x):
        return x + np.ones(x.shape)


class Filter(Base):
    __slots__ = ("taps",)

    def __init__(self):
        self.taps = np.array([1.0, 2, 1])

    @property
    def scaled(self):
        return self.taps / np.sum(self.taps)

    def apply(self, x):
        return np.convolve(super().apply(x), self.scaled)


@pytest.mark.parametrize(
    "function",
    [
        np.cumsum,
        lambda x: helper(x) * 2,
        lambda x: sqrt(x) + erf(x),
        lambda x: ndimage.gaussian_filter(x, 2),
        lambda x: np.abs(np.fft.rfft(x)) * np.fft.rfftfreq(len(x)),
        lambda x: x + np.zeros(int(np.prod(x.shape))) + np.sqrt(2),
        lambda x: np.convolve(x, [1, 2, 1]),
        lambda x: scipy.linalg.solve(np.eye(len(x)) * 2, x),
        lambda x: scipy.linalg.cholesky(np.eye(len(x)) + np.outer(x, x)),
        lambda x: x * norm.ppf(0.95) * isinstance(x, np.ndarray),
        lambda x: np.convolve(x, SETTINGS.window),
        lambda x, window=WINDOW: np.convolve(x, window),
        lambda x: x * ramp(len(x)),
        partial(np.convolve, v=WINDOW),
        logged(helper),
        imports_within,
        without_warnings,
        Filter().apply,
        *LACKING,
    ],
)
def test_it_runs_unchanged_on_the_gpu(function):
    result = auto(function)
    assert result.ok, result.answer
    rows = rows_of(result, "auto")
    assert [row["timer"] for row in rows] == ["resident", "h2d", "d2h", "total"]
    assert rows[0]["verified"]
    assert rows[0]["function"]["trace"]["kernels"] > 0
    assert not calls


def test_the_users_own_modules_are_ported_and_left_as_they_were(tmp_path, monkeypatch):
    source = "import numpy as np\nK = np.ones(3)\nseen = []\n"
    source += "def blur(x):\n    seen.append(1)\n    return np.convolve(x, K) + np.zeros(1)\n"
    (tmp_path / "my_filters.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    import my_filters

    def imports_it(x):
        from my_filters import blur

        return blur(x)

    for function in (my_filters.blur, lambda x: my_filters.blur(x), imports_it):
        assert rows_of(auto(function), "auto")[0]["verified"]
    assert (my_filters.np, type(my_filters.K), my_filters.seen) == (np, np.ndarray, [])
    assert sys.modules["numpy"] is np


def test_a_state_starts_afresh_for_each_verified_call():
    class Walk:
        def __init__(self):
            self.place, self.steps = np.zeros(100), 0

        def step(self, push):
            self.place += push
            self.steps += 1
            return self.place * self.steps

    walk = Walk()
    result = auto(walk.step)
    assert result.ok, result.answer
    assert all(row["verified"] for row in result.to_dict()["benchmarks"])
    assert (walk.steps, walk.place.any()) == (0, False)


def test_the_users_own_objects_go_to_the_gpu_as_arguments():
    @dataclass
    class Bodies:
        places: np.ndarray

        def drift(self):
            self.places += np.ones(self.places.shape)

    result = auto(lambda bodies: bodies.drift(), lambda size: Bodies(values(size)))
    assert rows_of(result, "auto")[0]["verified"], result.answer


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.lil_array])
def test_sparse_matrices_go_there_and_back(kind):
    def make(size):
        return kind(scipy.sparse.random(size, size, 0.1, random_state=1)), values(size)

    result = auto(lambda matrix, x: (matrix @ x, matrix @ matrix), make)
    assert result.ok, result.answer
    work = rows_of(result, "auto")[0]["work"]
    assert work["output_bytes"] > 50_000
    assert not work.get("consumes_input")


def test_what_cupy_lacks_is_named_with_its_line():
    def fit(x):
        best = scipy.optimize.nnls(np.eye(len(x)), x)
        return best[0]

    result = auto(fit)
    place = f"line {line_of(fit, 1)} of "
    assert reasons(result)["auto"].startswith(place)
    assert "cannot run on the GPU: CuPy has no scipy.optimize.nnls, in best = " in words_of(result)
    assert f"no verdict at 100, since auto failed: {place}" in words_of(result)
    assert not rows_of(result, "auto")


def test_cupy_is_left_as_it_was():
    before = dict(vars(stand_in_cupy.ndarray))
    assert auto(lambda x: x * round(x.max(), 1)).ok
    assert vars(stand_in_cupy.ndarray) == before


def test_an_object_that_cupy_lacks_is_named_too():
    assert "CuPy has no scipy.stats.t.ppf" in reasons(auto(lambda x: t.ppf(x, 3)))["auto"]


def test_a_table_of_the_users_is_left_as_it_was():
    log = pytest.importorskip("pandas").DataFrame({"calls": [0]})

    def counted(x):
        log.loc[0, "calls"] += 1
        return x * int(log.loc[0, "calls"])

    assert rows_of(auto(counted), "auto")[0]["verified"]
    assert log.loc[0, "calls"] == 0


def test_another_library_never_runs_on_the_cpu_in_silence():
    pandas = pytest.importorskip("pandas")

    def smooth(x):
        return pandas.Series(np.vectorize(abs, otypes=[float])(x)).rolling(3).mean()

    assert f"line {line_of(smooth, 1)} of " in reasons(auto(smooth))["auto"]
    table = auto(lambda table: table.sum(), lambda size: pandas.DataFrame({"a": values(size)}))
    assert "it ran nothing on the GPU; its DataFrame stays on the host" in reasons(table)["auto"]


def test_seeded_random_numbers_are_no_wrong_result():
    def noisy(x):
        source = np.random.default_rng(0)
        return x + source.random(len(x)) + source.normal(size=len(x))

    result = auto(noisy)
    assert result.ok
    assert "Not verified: auto: the GPU's random numbers are not the CPU's" in words_of(result)


def test_other_signs_of_eigenvectors_are_no_wrong_result(monkeypatch):
    def axes(x):
        return np.linalg.eigh(np.cov(x.reshape(4, -1)))[1]

    assert rows_of(auto(axes), "auto")[0]["verified"]
    linalg = sys.modules["cupy.linalg"]
    eigh = linalg.eigh
    monkeypatch.setattr(linalg, "eigh", lambda a: (eigh(a)[0], -eigh(a)[1]))
    result = auto(axes)
    assert result.ok
    assert "Not verified: auto: its result differs, as eigh leaves" in words_of(result)


def test_a_port_that_differs_fails(monkeypatch):
    monkeypatch.setattr(sys.modules["cupy"], "median", sys.modules["cupy"].mean)
    assert "wrong result" in reasons(auto(np.median))["auto"]


def test_auto_stands_beside_a_port_of_ones_own():
    gpu = {"auto": "auto", "mine": (lambda x: x + x, "cupy")}
    result = quick_race(cpu=lambda x: 2 * x, gpu=gpu, sizes=[10, 100])
    own = {one.challenger for one in result.crossovers if one.baseline == "cpu"}
    assert {"auto/resident", "auto/pageable", "mine/resident", "mine/pageable"} < own
    assert [one["variant"] for one in result.findings if one.kind == "function-crossover"] == [
        "auto",
        "mine",
    ]


def test_a_warning_is_shown_once(recwarn):
    def grumbling(x):
        warnings.warn("the weights are scattered", stacklevel=1)
        return x * 2

    warnings.simplefilter("always")
    assert auto(grumbling).ok
    assert [str(one.message) for one in recwarn] == ["the weights are scattered"]


def test_one_is_not_plural():
    def fails_at_one(x):
        return t.ppf(x, 3) if len(x) == 1 else x * 2

    answer = words_of(auto(fails_at_one, sizes=[1, 2], unit="samples"))
    assert "FAILED: auto at size 1: " in answer


def test_without_cupy_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert "pip install cupy-cuda13x" in reasons(auto(np.sum), "skipped")["auto"]
