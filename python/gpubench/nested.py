"""Arrays within tuples, lists and dicts. A list of numbers counts as one array."""

from collections.abc import Callable
from typing import Any

import numpy as np


def is_foreign_array(value: Any) -> bool:
    """Of any library but NumPy."""
    marks = ("__dlpack__", "copy_to_host", "block_until_ready")
    return not isinstance(value, np.ndarray) and any(hasattr(value, mark) for mark in marks)


def holds_array(value: Any) -> bool:
    if isinstance(value, tuple | dict):
        return any(map(holds_array, value.values() if isinstance(value, dict) else value))
    if isinstance(value, list):
        return bool(value) and holds_array(value[0])
    return value.ndim > 0 if isinstance(value, np.ndarray) else is_foreign_array(value)


def is_container(value: Any) -> bool:
    return holds_array(value) if isinstance(value, list) else isinstance(value, (tuple, dict))


def leaves(value: Any) -> list[Any]:
    """A dict's are in order of its keys, so that two functions may build it in different orders."""
    if not is_container(value):
        return [value]
    items = [value[key] for key in sorted(value, key=repr)] if isinstance(value, dict) else value
    return [leaf for item in items for leaf in leaves(item)]


def mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    if not is_container(value):
        return function(value)
    if isinstance(value, dict):
        return {key: mapped(item, function) for key, item in value.items()}
    items = [mapped(item, function) for item in value]
    if hasattr(value, "_make"):  # a named tuple
        return value._make(items)
    return items if isinstance(value, list) else tuple(items)
