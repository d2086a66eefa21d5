"""scipy.spatial."""

import math
from typing import Any

from gpubench.errors import MissingError
from gpubench.porting.converting import converting
from gpubench.porting.cupy_modules import cupy, cupy_scipy
from gpubench.porting.ports import Function

MOST_DIFFERENCES = 1 << 26  # held at once by cdist

METRICS: dict[str, Function] = {
    "euclidean": lambda apart: cupy().sqrt((apart * apart).sum(0)),
    "sqeuclidean": lambda apart: (apart * apart).sum(0),
    "cityblock": lambda apart: abs(apart).sum(0),
    "chebyshev": lambda apart: abs(apart).max(0),
}


def cdist(first: Any, second: Any, metric: str = "euclidean") -> Any:
    """CuPy's needs cuVS. The features come first, as CuPy sums a short last axis slowly."""
    first, second = (points.T.astype(float, order="C") for points in (first, second))
    if metric == "correlation":
        first, second, metric = first - first.mean(0), second - second.mean(0), "cosine"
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


def tree(*arguments: Any, **keywords: Any) -> Any:
    made = cupy_scipy("spatial").KDTree(*arguments, **keywords)
    made.query, made.query_ball_point = converting(made.query), converting(made.query_ball_point)
    return made


def vq(obs: Any, code_book: Any, **hints: bool) -> tuple[Any, Any]:
    distances = cdist(obs, code_book)
    return distances.argmin(1).astype("i4"), distances.min(1)


GAPS: dict[str, Function] = {
    **{f"scipy.spatial.distance.{one.__name__}": one for one in (cdist, pdist, squareform)},
    "scipy.spatial.distance_matrix": lambda x, y: cdist(x, y),
    "scipy.spatial.cKDTree": tree,
    "scipy.spatial.KDTree": tree,
    "scipy.cluster.vq.vq": vq,
}
