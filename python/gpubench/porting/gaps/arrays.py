"""NumPy's own functions."""

import math
from functools import partial
from typing import Any

from gpubench.porting.cupy_modules import cupy, cupy_scipy
from gpubench.porting.ports import Function

REDUCTIONS = {"maximum": "max", "minimum": "min", "logical_or": "any", "logical_and": "all"}
WINDOWS = {"hanning": (0.5, 0.5), "hamming": (0.54, 0.46), "blackman": (0.42, 0.5, 0.08)}


def running(name: str, array: Any, axis: int = 0) -> Any:
    """A scan in log2(n) steps."""
    scanned = cupy().moveaxis(array, axis, 0).copy()
    for step in range((len(scanned) - 1).bit_length()):
        reach = 1 << step
        scanned[reach:] = getattr(cupy(), name)(scanned[reach:], scanned[:-reach])
    return cupy().moveaxis(scanned, 0, axis)


def reduced(name: str, array: Any, axis: int | None = 0, **keywords: Any) -> Any:
    return getattr(cupy(), name)(array, axis, **keywords)


def cosine_window(weights: tuple[float, ...], size: int) -> Any:
    """CuPy's are only as exact as f32."""
    if size < 2:
        return cupy().ones(max(size, 0))
    angles = cupy().linspace(-math.pi, math.pi, size)
    return sum(weight * cupy().cos(k * angles) for k, weight in enumerate(weights))


def interp(x: Any, *arguments: Any, **keywords: Any) -> Any:
    return cupy().interp(cupy().asarray(x), *arguments, **keywords)


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    """CuPy's takes only a number as its default."""
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = cupy().where(condition, choice, default)
    return default


def geomspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    return start * (stop / start) ** cupy().linspace(0, 1, num, endpoint=endpoint)


def block(arrays: Any) -> Any:
    rows = arrays if isinstance(arrays[0], list) else [arrays]
    return cupy().concatenate([cupy().hstack(row) for row in rows])


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Any:
    """Before one index."""
    arr = arr.ravel() if axis is None else cupy().moveaxis(arr, axis, 0)
    new = cupy().asarray(values, arr.dtype)
    count = len(new) if new.ndim == arr.ndim else 1
    parts = arr[: int(obj)], cupy().broadcast_to(new, (count, *arr.shape[1:])), arr[int(obj) :]
    return cupy().moveaxis(cupy().concatenate(parts), 0, axis or 0)


def nanquantile(a: Any, q: Any, axis: int | None = None, whole: float = 1) -> Any:
    """Sorting puts the NaNs last, so each row has its own count of numbers."""
    ordered = cupy().sort(a.ravel() if axis is None else cupy().moveaxis(a, axis, -1))
    last = cupy().maximum((~cupy().isnan(ordered)).sum(-1, keepdims=True) - 1, 0)
    shares = cupy().asarray(q, float) / whole
    places = last * shares.ravel()
    below, above = (
        cupy().take_along_axis(ordered, rounded(places).astype(int), -1)
        for rounded in (cupy().floor, cupy().ceil)
    )
    found = (below + (above - below) * (places % 1)).astype(cupy().result_type(a.dtype, math.pi))
    return cupy().moveaxis(found, -1, 0).reshape(shares.shape + ordered.shape[:-1])


def polyder(p: Any, m: int = 1) -> Any:
    for _ in range(m):
        p = p[:-1] * cupy().arange(len(p) - 1, 0, -1)
    return p


def lowest_power_first(x: Any, y: Any, deg: int, w: Any = None) -> Any:
    return cupy().polyfit(x, y, deg, w=w)[::-1]


GAPS: dict[str, Function] = {
    **{
        f"numpy.{one.__name__}": one
        for one in (block, geomspace, insert, interp, nanquantile, polyder, select)
    },
    **{f"numpy.{name}.accumulate": partial(running, name) for name in REDUCTIONS},
    **{f"numpy.{name}.reduce": partial(reduced, REDUCTIONS[name]) for name in REDUCTIONS},
    **{f"numpy.{name}": partial(cosine_window, weights) for name, weights in WINDOWS.items()},
    "numpy.bartlett": lambda size: 1 - abs(cupy().linspace(-1 if size > 1 else 0, 1, size)),
    "numpy.kaiser": lambda size, beta: cupy_scipy("signal.windows").kaiser(size, beta),
    "numpy.nanpercentile": partial(nanquantile, whole=100),
    "numpy.polynomial.polynomial.polyfit": lowest_power_first,
}
