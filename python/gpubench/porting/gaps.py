"""Much-used functions of NumPy and SciPy that CuPy lacks, written with what it has."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from gpubench.errors import MissingError

Function = Callable[..., Any]

SCIPY_HINTS = ("check_finite", "overwrite_a", "overwrite_b", "assume_a", "lapack_driver")
MOST_DIFFERENCES = 1 << 26  # held at once by cdist


def cupy() -> Any:
    return sys.modules["cupy"]


def special() -> Any:
    return import_module("cupyx.scipy.special")


def of_cupy_linalg(name: str, *arguments: Any, **keywords: Any) -> Any:
    kept = {key: value for key, value in keywords.items() if key not in SCIPY_HINTS}
    return getattr(import_module("cupy.linalg"), name)(*arguments, **kept)


def cholesky(a: Any, lower: bool = False, **hints: bool) -> Any:
    """SciPy's gives the upper factor by default, and CuPy's the lower."""
    factor = of_cupy_linalg("cholesky", a)
    return factor if lower else factor.T.conj()


def cho_factor(a: Any, lower: bool = False, **hints: bool) -> tuple[Any, bool]:
    return cholesky(a, lower), lower


def cho_solve(c_and_lower: tuple[Any, bool], b: Any, **hints: bool) -> Any:
    factor, lower = c_and_lower
    solve = partial(import_module("cupyx.scipy.linalg").solve_triangular, factor, lower=lower)
    return solve(solve(b), trans="C") if lower else solve(solve(b, trans="C"))


def morphology(name: str, *arguments: Any, **keywords: Any) -> Any:
    """CuPy's repeats only by brute force, which gives the same result."""
    function = getattr(import_module("cupyx.scipy.ndimage"), name)
    return function(*arguments, **keywords | {"brute_force": True})


def running(name: str, array: Any, axis: int = 0) -> Any:
    """A scan in log2(n) steps."""
    scanned = cupy().moveaxis(array, axis, 0).copy()
    for step in range((len(scanned) - 1).bit_length()):
        reach = 1 << step
        scanned[reach:] = getattr(cupy(), name)(scanned[reach:], scanned[:-reach])
    return cupy().moveaxis(scanned, 0, axis)


METRICS: dict[str, Function] = {
    "euclidean": lambda apart: cupy().sqrt((apart * apart).sum(0)),
    "sqeuclidean": lambda apart: (apart * apart).sum(0),
    "cityblock": lambda apart: abs(apart).sum(0),
    "chebyshev": lambda apart: abs(apart).max(0),
}


def cdist(first: Any, second: Any, metric: str = "euclidean") -> Any:
    """CuPy's needs cuVS. The features come first, as CuPy sums a short last axis slowly."""
    first, second = (points.T.astype(float, order="C") for points in (first, second))
    if metric == "cosine":
        first, second = (one / METRICS["euclidean"](one) for one in (first, second))
        return 1 - first.T @ second
    if metric not in METRICS:
        raise MissingError(f"CuPy has no {metric} distance")
    rows = max(MOST_DIFFERENCES // second.size, 1)
    parts = [
        METRICS[metric](first[:, start : start + rows, None] - second[:, None])
        for start in range(0, first.shape[1], rows)
    ]
    return parts[0] if len(parts) == 1 else cupy().concatenate(parts)


def pdist(points: Any, metric: str = "euclidean") -> Any:
    return cdist(points, points, metric)[cupy().triu_indices(len(points), 1)]


def squareform(distances: Any, **hints: bool) -> Any:
    if distances.ndim == 2:
        return distances[cupy().triu_indices(len(distances), 1)]
    order = math.isqrt(2 * len(distances)) + 1
    upper = cupy().zeros((order, order), distances.dtype)
    upper[cupy().triu_indices(order, 1)] = distances
    return upper + upper.T


def normal_logpdf(x: Any, loc: Any = 0, scale: Any = 1) -> Any:
    log = math.log if isinstance(scale, int | float) else cupy().log
    return -0.5 * ((x - loc) / scale) ** 2 - log(scale * math.sqrt(math.tau))


GAPS: dict[str, Function] = {
    **{
        f"scipy.linalg.{name}": partial(of_cupy_linalg, name)
        for name in ("det", "eigh", "eigvalsh", "inv", "lstsq", "norm", "pinv", "solve", "svd")
    },
    **{f"scipy.linalg.{one.__name__}": one for one in (cholesky, cho_factor, cho_solve)},
    **{f"scipy.spatial.distance.{one.__name__}": one for one in (cdist, pdist, squareform)},
    **{f"numpy.{name}.accumulate": partial(running, name) for name in ("maximum", "minimum")},
    **{
        f"scipy.ndimage.binary_{name}": partial(morphology, f"binary_{name}")
        for name in ("erosion", "dilation", "opening", "closing")
    },
    "scipy.stats.norm.cdf": lambda x, loc=0, scale=1: special().ndtr((x - loc) / scale),
    "scipy.stats.norm.sf": lambda x, loc=0, scale=1: special().ndtr((loc - x) / scale),
    "scipy.stats.norm.ppf": lambda q, loc=0, scale=1: special().ndtri(q) * scale + loc,
    "scipy.stats.norm.pdf": lambda x, loc=0, scale=1: cupy().exp(normal_logpdf(x, loc, scale)),
    "scipy.stats.norm.logpdf": normal_logpdf,
    "scipy.spatial.cKDTree": lambda *arguments, **keywords: import_module(
        "cupyx.scipy.spatial"
    ).KDTree(*arguments, **keywords),
}


def stdtr(freedom: Any, t: Any) -> Any:
    tail = 0.5 * special().betainc(freedom / 2, 0.5, freedom / (freedom + t * t))
    return cupy().where(t < 0, tail, 1 - tail)


def betaincc(a: Any, b: Any, x: Any) -> Any:
    return special().betainc(b, a, 1 - x)


FOR_P_VALUES = {"stdtr": stdtr, "betaincc": betaincc}


@contextmanager
def scipy_array_api() -> Iterator[None]:
    """SciPy's own statistics and integrals then run on CuPy's arrays, with their p-values.

    SCIPY_ARRAY_API=1 would have to be set before the import, and would slow the CPU's side.
    """
    settings = getattr(sys.modules.get("scipy._lib._array_api_override"), "__dict__", {})
    functions = vars(import_module("scipy.special"))
    before = settings.get("SCIPY_ARRAY_API"), {name: functions[name] for name in FOR_P_VALUES}
    settings["SCIPY_ARRAY_API"] = True
    functions.update(FOR_P_VALUES)
    try:
        yield
    finally:
        settings["SCIPY_ARRAY_API"] = before[0]
        functions.update(before[1])
