"""scipy.stats: its distributions, and the functions that SciPy itself can run on CuPy's arrays."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from gpubench.porting.cupy_modules import cupy, cupy_scipy
from gpubench.porting.gaps.linalg import cholesky
from gpubench.porting.ports import Function


def special() -> Any:
    return cupy_scipy("special")


def stdtr(freedom: Any, t: Any) -> Any:
    tail = 0.5 * special().betainc(freedom / 2, 0.5, freedom / (freedom + t * t))
    return cupy().where(t < 0, tail, 1 - tail)


def betaincc(a: Any, b: Any, x: Any) -> Any:
    return special().betainc(b, a, 1 - x)


def student_logpdf(z: Any, freedom: Any) -> Any:
    normal = special().betaln(freedom / 2, 0.5) + 0.5 * cupy().log(1.0 * freedom)
    return -0.5 * (freedom + 1) * cupy().log1p(z * z / freedom) - normal


def gamma_logpdf(z: Any, a: Any) -> Any:
    inside = special().xlogy(a - 1.0, abs(z)) - z - special().gammaln(1.0 * a)
    return cupy().where(z < 0, -math.inf, inside)


class Continuous(NamedTuple):
    """Its functions take x at loc 0 and scale 1, and then the shape if it has one."""

    shape: tuple[str, ...]
    logpdf: Function
    cdf: Function
    sf: Function


CONTINUOUS = {
    "norm": Continuous(
        (),
        lambda z: -0.5 * (z * z + math.log(math.tau)),
        lambda z: special().ndtr(z),
        lambda z: special().ndtr(-z),
    ),
    "t": Continuous(
        ("df",), student_logpdf, lambda z, df: stdtr(df, z), lambda z, df: stdtr(df, -z)
    ),
    "gamma": Continuous(
        ("a",),
        gamma_logpdf,
        lambda z, a: special().gammainc(1.0 * a, z.clip(0, None)),
        lambda z, a: special().gammaincc(1.0 * a, z.clip(0, None)),
    ),
    "chi2": Continuous(
        ("df",),
        lambda z, df: gamma_logpdf(z / 2, df / 2) - math.log(2),
        lambda z, df: special().gammainc(df / 2, z.clip(0, None) / 2),
        lambda z, df: special().gammaincc(df / 2, z.clip(0, None) / 2),
    ),
}


def continuous(name: str, method: str, x: Any, /, *arguments: Any, **keywords: Any) -> Any:
    kind = CONTINUOUS[name]
    given = dict(zip((*kind.shape, "loc", "scale"), arguments, strict=False)) | keywords
    scale = given.get("scale", 1)
    z = (cupy().asarray(x, float) - given.get("loc", 0)) / scale
    shape = [given[one] for one in kind.shape]
    if method == "pdf":
        return cupy().exp(kind.logpdf(z, *shape)) / scale
    value = getattr(kind, method)(z, *shape)
    return value - cupy().log(1.0 * scale) if method == "logpdf" else value


def poisson_logpmf(k: Any, mu: Any) -> Any:
    k = cupy().asarray(k, float)
    inside = special().xlogy(k, 1.0 * mu) - special().gammaln(k + 1) - mu
    return cupy().where((k < 0) | (k % 1 != 0), -math.inf, inside)


def multivariate_normal_logpdf(x: Any, mean: Any, cov: Any) -> Any:
    factor = cholesky(cov, lower=True)
    apart = (x - mean).reshape(-1, len(factor))
    whitened = cupy_scipy("linalg").solve_triangular(factor, apart.T, lower=True)
    normal = cupy().log(factor.diagonal()).sum() + 0.5 * len(factor) * math.log(math.tau)
    return (-0.5 * (whitened * whitened).sum(0) - normal).reshape(x.shape[:-1]).squeeze()


def exp_of(log: Function) -> Function:
    return lambda *arguments, **keywords: cupy().exp(log(*arguments, **keywords))


GAPS: dict[str, Function] = {
    **{
        f"scipy.stats.{name}.{method}": partial(continuous, name, method)
        for name in CONTINUOUS
        for method in ("pdf", "logpdf", "cdf", "sf")
    },
    "scipy.stats.norm.ppf": lambda q, loc=0, scale=1: special().ndtri(q) * scale + loc,
    "scipy.stats.poisson.logpmf": poisson_logpmf,
    "scipy.stats.poisson.pmf": exp_of(poisson_logpmf),
    "scipy.stats.multivariate_normal.logpdf": multivariate_normal_logpdf,
    "scipy.stats.multivariate_normal.pdf": exp_of(multivariate_normal_logpdf),
}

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
