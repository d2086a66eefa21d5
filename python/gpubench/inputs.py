"""The arguments that the functions get at each size."""

import math
import sys
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from gpubench.arguments import Arguments
from gpubench.arrays import Array
from gpubench.comparable import nearest_type
from gpubench.errors import InputsError, SizeRefusedError
from gpubench.nested import is_foreign_array, leaves, mapped


def arrays_in(arguments: Any) -> list[Array]:
    return [leaf for leaf in leaves(arguments) if isinstance(leaf, np.ndarray)]


def bytes_of(arguments: Any) -> int:
    lists = (leaf for leaf in leaves(arguments) if isinstance(leaf, list) and leaf)
    return sum(array.nbytes for array in arrays_in(arguments)) + sum(
        sys.getsizeof(values) + len(values) * sys.getsizeof(values[0]) for values in lists
    )


def usable(leaf: Any) -> Any:
    """GPU libraries refuse some views, and warn of arrays that are read-only."""
    if is_foreign_array(leaf) or isinstance(leaf, Generator):
        raise TypeError(f"the inputs must be made as NumPy arrays, not as {type(leaf).__name__}")
    is_odd = isinstance(leaf, np.ndarray) and not (leaf.flags.forc and leaf.flags.writeable)
    return leaf.copy(order="K") if is_odd else leaf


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
                raise InputsError from error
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
        if made is None:
            raise TypeError("make returned None; it must return NumPy arrays, or other arguments")
        arguments = tuple(mapped(made if isinstance(made, tuple) else (made,), usable))
        self._bytes[size] = bytes_of(arguments)
        return arguments
