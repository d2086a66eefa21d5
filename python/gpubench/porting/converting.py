"""Arguments that NumPy takes and CuPy refuses: lists, numbers on the GPU, and some keywords."""

import operator
from contextlib import ExitStack, suppress
from typing import Any

from gpubench.nested import SCALARS, are_all
from gpubench.porting.cupy_modules import cupy
from gpubench.porting.ports import Function

# They choose how a result is found, and not what it is. CuPy's sorts are always stable.
HINTS = {"check_finite", "overwrite_a", "overwrite_b", "assume_a", "lapack_driver", "workers"}
SORTS = ("quicksort", "mergesort", "heapsort")
REFUSALS = (TypeError, AttributeError, ValueError, NotImplementedError)

lent_methods = ExitStack()  # a race closes it


def is_plain(value: Any) -> bool:
    return are_all(value, SCALARS) if type(value) in (tuple, list) else isinstance(value, SCALARS)


def holds_array(value: Any) -> bool:
    if type(value) in (list, tuple):
        return not is_plain(value) and any(map(holds_array, value))
    return type(value) is cupy().ndarray


def as_array(value: Any) -> Any:
    if type(value) in (list, tuple) and holds_array(value):
        return cupy().stack(list(map(as_array, value)))
    return cupy().asarray(value)


def stacked(value: Any) -> Any:
    """A list as one array, as for np.mean([x, y], axis=0). A tuple of numbers may be a shape."""
    return as_array(value) if type(value) in (list, range) or holds_array(value) else value


def item_by_item(value: Any) -> Any:
    """A list of arrays stays a list, as for concatenate."""
    if type(value) in (list, tuple) and holds_array(value):
        items = list(map(as_array, value))
        return items if any(one.ndim for one in items) else as_array(items)
    return stacked(value)


def as_option(value: Any) -> Any:
    """Where NumPy gives a number, as for x.max(), CuPy gives an array, which its options refuse."""
    is_number = type(value) is cupy().ndarray and value.ndim == 0
    return value.item() if is_number else item_by_item(value)


def without_hints(keywords: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in keywords.items()
        if key not in HINTS and not (key == "kind" and value in SORTS)
    }


def converting(function: Function) -> Function:
    """Converts the arguments for a kind of call, once CuPy has refused them as they are."""
    refused: set[tuple[object, ...]] = set()

    def call(*arguments: Any, **keywords: Any) -> Any:
        def kind() -> tuple[object, ...]:
            return *map(type, (*arguments, *keywords.values())), *keywords

        if not refused or kind() not in refused:
            try:
                return function(*arguments, **keywords)
            except REFUSALS:
                refused.add(kind())
        options = {key: as_option(value) for key, value in without_hints(keywords).items()}
        with suppress(*REFUSALS):
            return function(*map(item_by_item, arguments), **options)
        return function(*map(stacked, arguments), **options)

    return call


def masked(ufunc: Function, *arguments: Any, where: Any, out: Any = None, **keywords: Any) -> Any:
    """CuPy's ufuncs have no `where`."""
    result = ufunc(*arguments, **keywords)
    if out is None:  # NumPy leaves the other values unset
        return result
    cupy().copyto(out, result, where=where)
    return out


def lend_methods(array: type[Any]) -> None:
    """For range(x.max()), round(x.mean(), 2) and x * [1, 2, 3], which call no library function."""
    if "__index__" in vars(array):
        return
    usual = array.__array_ufunc__

    def as_index(self: Any) -> int:
        if self.ndim or self.dtype.kind not in "iu":
            raise TypeError("only a single integer can be an index")
        return operator.index(self.item())

    def with_lists(self: Any, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        arrays = (as_array(one) if type(one) in (list, tuple) else one for one in inputs)
        return usual(self, ufunc, method, *arrays, **keywords)

    methods = {
        "__index__": as_index,
        "__round__": lambda self, digits=None: round(self.item(), digits),
        "__array_ufunc__": with_lists,
    }
    for name, method in methods.items():
        setattr(array, name, method)
        lent_methods.callback(delattr, array, name)
