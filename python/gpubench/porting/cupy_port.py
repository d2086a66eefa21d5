"""NumPy code through CuPy, and SciPy code through cupyx."""

import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from gpubench.arrays import is_array, is_numeric
from gpubench.copying import Array
from gpubench.errors import MissingError
from gpubench.nested import arrays_of
from gpubench.porting.converting import converting, is_plain, lend_methods, masked
from gpubench.porting.cupy_modules import cupy
from gpubench.porting.gaps import GAPS
from gpubench.porting.gaps.stats import scipy_array_api
from gpubench.porting.ports import OTHER_NUMBERS, Function, Port
from gpubench.source import package_of
from gpubench.sparse import is_scipy_sparse, sparse_for_cupy

HOMES = {"numpy": "cupy", "scipy": "cupyx.scipy"}
# Like ufuncs, these are often given only numbers, as in np.prod(x.shape).
TAKE_NUMBERS = {
    *("sum", "prod", "min", "max", "amin", "amax", "mean", "median", "std", "all", "any", "norm"),
    *("argmin", "argmax", "round", "clip", "isin", "interp", "polyval", "dot", "inner"),
    *("searchsorted", "digitize", "next_fast_len"),
}
LEAVE_SIGNS_OPEN = {"eig", "eigh", "eigh_tridiagonal", "eigsh", "lobpcg", "qr", "svd", "svds"}
UFUNC_METHODS = ("at", "reduce", "accumulate", "reduceat", "outer")


def public_name(module: str) -> str:
    return module.partition("._")[0]


def counterpart(module: str, name: str) -> Any:
    """None if there is none."""
    package = package_of(module)
    try:
        return getattr(import_module(HOMES[package] + module.removeprefix(package)), name, None)
    except ModuleNotFoundError:
        return None


def public_place(value: Any) -> tuple[str, str] | None:
    """Its module and name in NumPy or SciPy, for what was imported by that name."""
    written_in = public_name(str(getattr(value, "__module__", type(value).__module__)))
    if package_of(written_in) not in HOMES and not inspect.isbuiltin(value):
        return None
    for module in ("numpy", written_in, "numpy.random", "scipy.special"):
        names = vars(sys.modules.get(module, np)) if package_of(module) in HOMES else {}
        for name in (name for name, held in names.items() if held is value):
            return module, name
    return None


def computes(value: Any) -> bool:
    if isinstance(value, type):
        return not issubclass(value, BaseException | np.generic)
    return callable(value)


def lenient(title: str, original: Function, theirs: Function | None) -> Function:
    """Sums of a few numbers stay on the host, as they would in a port, and lists are uploaded."""
    array = cupy().ndarray
    on_gpu = theirs and converting(theirs)
    takes_numbers = (
        not theirs
        or title.startswith("scipy.stats.")
        or title.rpartition(".")[2] in TAKE_NUMBERS
        or isinstance(original, np.ufunc)
    )

    def call(*arguments: Any, **keywords: Any) -> Any:
        has_array = array in map(type, arguments)
        if takes_numbers and not has_array and all(map(is_plain, (*arguments, *keywords.values()))):
            result = original(*arguments, **keywords)
            if not arrays_of(result, is_array):
                return result
        if on_gpu and "where" in keywords and isinstance(original, np.ufunc):
            return masked(on_gpu, *arguments, **keywords)
        if on_gpu:
            return on_gpu(*arguments, **keywords)
        if package_of(title) == "scipy" and has_array:
            with suppress(TypeError, NotImplementedError), scipy_array_api():
                return original(*arguments, **keywords)
        raise MissingError(f"CuPy has no {title}")

    for method in UFUNC_METHODS:
        with suppress(AttributeError):
            found = GAPS.get(f"{title}.{method}") or getattr(theirs, method)
            setattr(call, method, converting(found))
    return call


class Missing:
    """A function, class or object that CuPy lacks, such as scipy.stats.norm."""

    def __init__(self, title: str, original: Any) -> None:
        self._title = title
        self._original = original
        self._call = lenient(title, original, GAPS.get(title))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._call(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        found = getattr(vars(self).get("_original"), name)
        if callable(found):
            found = vars(self)[name] = Missing(f"{self._title}.{name}", found)
        return found

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, self._original)


class Generator:
    """CuPy's lacks `normal`, `choice` and others, which its older functions have."""

    def __init__(self, seed: Any = None) -> None:
        self._older = import_module("cupy.random")
        self._newer = self._older.default_rng(seed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._newer if hasattr(self._newer, name) else self._older, name)


class CupyPort(Port):
    def __init__(self, weights: Mapping[int, Array]) -> None:
        super().__init__(weights)
        self._cupy = import_module("cupy")
        lend_methods(self._cupy.ndarray)

    def change(self, value: Any) -> Any:
        if is_numeric(value):
            return self._cupy.asarray(self.weights.get(id(value), value))
        if is_scipy_sparse(value):
            return sparse_for_cupy(value)
        if isinstance(value, np.random.Generator):
            self.why_it_may_differ = OTHER_NUMBERS
            return Generator()
        if isinstance(value, np.random.RandomState):
            self.why_it_may_differ = OTHER_NUMBERS
            return self._cupy.random.RandomState()
        if isinstance(value, ModuleType):
            return self._module(value) if package_of(value.__name__) in HOMES else value
        if place := public_place(value):
            return self._attribute(*place, value)
        return super().change(value)

    def _module(self, module: ModuleType) -> ModuleType:
        new = ModuleType(module.__name__)

        def attribute(name: str) -> Any:
            found = self._attribute(module.__name__, name, getattr(module, name))
            setattr(new, name, found)
            return found

        vars(new)["__getattr__"] = attribute
        return new

    def _attribute(self, module: str, name: str, original: Any) -> Any:
        if isinstance(original, ModuleType) or name.startswith("__"):
            return self.change(original)
        if module == "numpy.random":
            self.why_it_may_differ = OTHER_NUMBERS
            if name == "default_rng":
                return Generator
        if name in LEAVE_SIGNS_OPEN:
            self.why_it_may_differ = f"its result differs, as {name} leaves its vectors' signs open"
        theirs = None if f"{module}.{name}" in GAPS else counterpart(module, name)
        if theirs is None:
            return Missing(f"{module}.{name}", original) if computes(original) else original
        is_function = callable(theirs) and not isinstance(theirs, type)
        return lenient(f"{module}.{name}", original, theirs) if is_function else theirs
