"""scipy.interpolate."""

from typing import Any

from gpubench.porting.cupy_modules import cupy, cupy_scipy
from gpubench.porting.ports import Function


def cubic_spline(x: Any, y: Any, axis: int = 0, *arguments: Any, **keywords: Any) -> Any:
    """CuPy's forgets `axis`, and gives its values transposed."""
    along_first = cupy().moveaxis(cupy().asarray(y), axis, 0)
    make = cupy_scipy("interpolate").CubicSpline
    spline = make(cupy().asarray(x), along_first, 0, *arguments, **keywords)
    spline.axis = axis % along_first.ndim
    return spline


def griddata(points: Any, values: Any, xi: Any, method: str = "linear", **keywords: Any) -> Any:
    kind = {"nearest": "NearestND", "linear": "LinearND", "cubic": "CloughTocher2D"}[method]
    points = cupy().stack(points, -1) if isinstance(points, tuple) else points
    return getattr(cupy_scipy("interpolate"), f"{kind}Interpolator")(points, values, **keywords)(xi)


GAPS: dict[str, Function] = {
    "scipy.interpolate.CubicSpline": cubic_spline,
    "scipy.interpolate.griddata": griddata,
}
