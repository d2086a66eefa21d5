"""A function's own copy of its arguments, so that none sees what another has done to them."""

import copy
import pickle
from types import ModuleType
from typing import Any

import numpy as np

from gpubench.arrays import Library, download, is_pending
from gpubench.nested import leaves, mapped

Arguments = tuple[Any, ...]
IMMUTABLE = (int, float, complex, str, bytes, np.generic, type(None))


def own_copy(value: Any) -> Any:
    """Of anything but an array."""
    if isinstance(value, list) and value and isinstance(value[0], IMMUTABLE):
        return value.copy()
    return value if callable(value) or isinstance(value, ModuleType) else copy.deepcopy(value)


def array_has_changed(now: Any, original: np.ndarray[Any, Any]) -> bool:
    if is_pending(now):  # JAX's arrays cannot change, but a function may use one up
        return bool(now.is_deleted())
    now = download(now)
    return not np.array_equal(now, original) and not (
        original.dtype.kind in "fc" and np.array_equal(now, original, equal_nan=True)
    )


def has_changed(now: Any, original: Any) -> bool:
    if now is original:
        return False
    if isinstance(original, np.ndarray):
        return array_has_changed(now, original)
    if isinstance(original, list):
        return bool(now != original)
    try:
        return pickle.dumps(now) != pickle.dumps(own_copy(original))
    except (pickle.PicklingError, AttributeError, TypeError):  # it may have
        return True


class OwnArguments:
    def __init__(self, originals: Arguments, library: Library) -> None:
        self.values: Arguments = ()
        self.changed: set[int] = set()  # places among the leaves
        self.original_leaves = leaves(originals)
        self._originals = originals
        self._library = library
        self._others: dict[int, Any] = {}  # the copy of each leaf that is no array, by its id
        self._leaves: list[Any] = []
        self._restores_in_place = True

    def uploaded(self) -> Arguments:
        """With new copies of the arrays alone."""

        def upload(leaf: Any) -> Any:
            is_array = isinstance(leaf, np.ndarray)
            return self._library.upload(leaf) if is_array else self._others[id(leaf)]

        return tuple([mapped(value, upload) for value in self._originals])

    def drop_arrays(self) -> None:
        """And copies the rest afresh."""
        self.values, self._leaves = (), []
        others = (leaf for leaf in self.original_leaves if not isinstance(leaf, np.ndarray))
        self._others = {id(leaf): own_copy(leaf) for leaf in others}

    def upload_arrays(self) -> None:
        self.values = self.uploaded()
        self._leaves = leaves(self.values)

    def refresh(self) -> None:
        self.drop_arrays()
        self.upload_arrays()

    def restore(self) -> None:
        """Into the same arrays where it can, since a library's first use of one costs more."""
        copy_into = self._library.copy_into
        if not (copy_into and self._restores_in_place):
            self.refresh()
            return
        for place in self.changed:
            copy_into(self._leaves[place], self.original_leaves[place])

    def note_changes(self) -> None:
        now = leaves(self.values)
        if len(now) != len(self._leaves):
            self.changed.update(range(len(self._leaves)))
            self._restores_in_place = False
            return
        for place, (leaf, original) in enumerate(zip(now, self.original_leaves, strict=True)):
            is_replaced = leaf is not self._leaves[place]
            if is_replaced or has_changed(leaf, original):
                self.changed.add(place)
                is_array = isinstance(original, np.ndarray) and not is_replaced
                self._restores_in_place &= is_array and leaf.shape == original.shape
