"""The arguments that the functions get at each size."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from gpubench.arrays import Array, is_on_gpu, nearest_type
from gpubench.errors import SizeRefusedError

Arguments = tuple[Any, ...]


def arrays_in(arguments: Arguments) -> list[Array]:
    return [value for value in arguments if isinstance(value, np.ndarray)]


def bytes_of(arguments: Arguments) -> int:
    lists = (value for value in arguments if isinstance(value, list) and value)
    return sum(array.nbytes for array in arrays_in(arguments)) + sum(
        sys.getsizeof(values) + len(values) * sys.getsizeof(values[0]) for values in lists
    )


class Inputs:
    def __init__(self, make: Callable[[int], Any], sizes: list[int]) -> None:
        """Makes those of the smallest size, so that a mistake in `make` is raised at once."""
        self._make = make
        self._sizes = sizes
        self._bytes: dict[int, int] = {}
        self.smallest = self._made(sizes[0])

    def at(self, size: int) -> Arguments:
        try:
            return self._made(size)
        except Exception as error:
            if size in self._sizes:
                raise
            raise SizeRefusedError(f"there are no inputs at {size}: {error}") from error

    def expected_bytes(self, size: int) -> float:
        """By how they have grown, as the size may be the order of a matrix."""
        known = max((one for one in self._bytes if one <= size), default=min(self._bytes))
        smaller = max((one for one in self._bytes if 2 * one <= known), default=None)
        growth = 1.0
        if smaller and self._bytes[smaller] and self._bytes[known]:
            growth = math.log(self._bytes[known] / self._bytes[smaller], known / smaller)
        return float(self._bytes[known] * (size / known) ** growth)

    def main_dtype(self) -> np.dtype[Any]:
        """That of the first array of floats, or else of the first array of numbers."""
        dtypes = [array.dtype for array in arrays_in(self.smallest) if nearest_type(array.dtype)]
        floats = [dtype for dtype in dtypes if dtype.kind in "fc"]
        return next(iter(floats + dtypes), np.dtype(np.float64))

    def _made(self, size: int) -> Arguments:
        made = self._make(size)
        arguments = made if isinstance(made, tuple) else (made,)
        for value in arguments:
            is_array = hasattr(value, "__dlpack__") or is_on_gpu(value)
            if made is None or (is_array and not isinstance(value, np.ndarray)):
                raise TypeError(
                    f"the inputs must be made as NumPy arrays, not as {type(value).__name__}; "
                    "gpubench copies them to the GPU"
                )
        self._bytes[size] = bytes_of(arguments)
        return arguments
