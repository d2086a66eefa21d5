"""Results in the types that the compiled module compares."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpubench.errors import PointError

TYPES: dict[str, type[np.generic]] = {
    "f32": np.float32,
    "f64": np.float64,
    "i32": np.int32,
    "i64": np.int64,
    "u8": np.uint8,
}


class Comparable(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    is_complex: bool
    bytes: NDArray[np.uint8]
    is_unchanged_input: bool = False


def nearest_type(dtype: np.dtype[Any]) -> str | None:
    """One of TYPES, for each part if it is complex. None if it holds no numbers."""
    if dtype.name == "bfloat16":
        return "f32"
    if dtype.kind in "fc":
        return "f32" if np.finfo(dtype).bits <= 32 else "f64"
    if dtype.kind in "biu":
        return next((name for name in ("u8", "i32") if np.can_cast(dtype, TYPES[name])), "i64")
    return None


def comparable(value: Any) -> Comparable:
    try:
        array = np.asarray(value)
    except ValueError:  # its rows differ in length
        array = np.asarray(None)
    name = nearest_type(array.dtype)
    if name is None:
        kind = f"an array of {array.dtype}" if value is array else f"a {type(value).__name__}"
        raise PointError(
            f"its result holds {kind}, which cannot be verified; return arrays or numbers"
        )
    is_complex = array.dtype.kind == "c"
    dtype = np.result_type(TYPES[name], np.complex64) if is_complex else TYPES[name]
    flat = np.require(array, dtype, ["C", "A"]).reshape(-1)
    return Comparable(name, array.shape, is_complex, flat.view(np.uint8))
