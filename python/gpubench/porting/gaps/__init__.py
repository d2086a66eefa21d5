"""Much-used functions of NumPy and SciPy that CuPy lacks, written with what it has."""

from gpubench.porting.gaps import arrays, distances, images, interpolation, linalg, stats
from gpubench.porting.ports import Function

# By their full names.
GAPS: dict[str, Function] = {
    title: function
    for part in (arrays, distances, images, interpolation, linalg, stats)
    for title, function in part.GAPS.items()
}
