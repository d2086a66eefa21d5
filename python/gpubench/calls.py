"""The calls of one function on one size's inputs, for the compiled module to time."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from gpubench import _core
from gpubench.arrays import (
    HOST,
    Comparable,
    Library,
    comparable,
    download,
    is_on_gpu,
    is_pending,
    parts_of,
)
from gpubench.errors import PointError
from gpubench.inputs import Arguments, arrays_in, bytes_of

Call = Callable[[], object]
Steps = tuple[Call | None, Call]  # what comes before each call, untimed; and the call
Timer = Literal["total", "resident", "h2d", "d2h"]
Tracer = Callable[[Callable[[], None], Callable[[], None]], tuple[_core.GpuTrace | None, str]]

FEWEST_TO_CHANGE = 10  # fewer values may already be as an in-place function would leave them


def has_changed(now: Any, original: Any) -> bool:
    if isinstance(original, list):
        return len(now) != len(original) or not all(map(operator.is_, now, original))
    if not isinstance(original, np.ndarray):
        return False
    if is_pending(now):  # JAX's arrays cannot change, but a function may use one up
        return bool(now.is_deleted())
    now = download(now)
    return not np.array_equal(now, original) and not (
        original.dtype.kind in "fc" and np.array_equal(now, original, equal_nan=True)
    )


class CpuFunction:
    """It has its own copy of the inputs, so that no function sees what another has done to them."""

    arrays = HOST

    def __init__(self, function: Callable[..., Any], originals: Arguments) -> None:
        self.input_bytes = bytes_of(originals)
        self.output_bytes = 0
        self.changed: set[int] = set()  # the places of the inputs that it changes
        self._function = function
        self._originals = originals
        self._arguments: list[Any] = []
        self._result: Any = None
        self._is_pending = False

    def kept_call(self) -> Steps:
        return self._refresh, self._call_and_keep

    def results(self) -> list[Comparable]:
        self.changed |= {
            place
            for place, pair in enumerate(zip(self._arguments, self._originals, strict=True))
            if has_changed(*pair)
        }
        result, self._result = self._result, None
        if result is None:
            return self._inputs_as_left()
        parts = parts_of(result)
        if not parts:
            raise PointError("it returns an empty tuple, so there is nothing to verify")
        self._check_parts(parts)
        found = [comparable(download(part)) for part in parts]
        self.output_bytes = sum(
            getattr(part, "nbytes", one.bytes.size) for part, one in zip(parts, found, strict=True)
        )
        return found

    def timed_call(self, timer: Timer, calls: int) -> Steps:
        if self.changed or self._is_pending:
            return self._refresh if self.changed else None, self._call
        return None, partial(self._function, *self._arguments)

    def inspect(self) -> _core.FunctionInfo:
        return self._info(None, "")

    def _info(self, trace: _core.GpuTrace | None, why_no_trace: str) -> _core.FunctionInfo:
        elements = next((array.size for array in arrays_in(self._originals)), 0)
        return _core.FunctionInfo(self.arrays, elements, trace, why_no_trace)

    def _check_parts(self, parts: tuple[Any, ...]) -> None:
        if any(map(is_on_gpu, parts)):
            raise PointError(
                "its result is on the GPU; give it as a GPU function, with arrays='numpy'"
            )
        self._is_pending = any(map(is_pending, parts))

    def _inputs_as_left(self) -> list[Comparable]:
        places = [
            place
            for place, value in enumerate(self._originals)
            if isinstance(value, np.ndarray | list)
        ]
        count = sum(np.size(self._originals[place]) for place in places)
        if not self.changed and not 0 < count < FEWEST_TO_CHANGE:
            raise PointError("it returns None and changes no input, so there is nothing to verify")
        self.output_bytes = bytes_of(tuple(self._originals[place] for place in self.changed))
        return [comparable(download(self._arguments[place])) for place in places]

    def _copy(self, array: Any) -> Any:
        return array.copy(order="K")

    def _fresh_arguments(self) -> list[Any]:
        return [
            self._copy(value)
            if isinstance(value, np.ndarray)
            else value.copy()
            if isinstance(value, list)
            else value
            for value in self._originals
        ]

    def _refresh(self) -> None:
        self._arguments = []  # so that the memory of two copies is not needed
        self._arguments = self._fresh_arguments()

    def _wait(self, result: Any) -> None:
        for part in parts_of(result):
            if is_pending(part):
                part.block_until_ready()

    def _call(self) -> Any:
        result = self._function(*self._arguments)
        self._wait(result)
        return result

    def _call_and_keep(self) -> None:
        self._result = self._call()


class GpuFunction(CpuFunction):
    def __init__(
        self,
        function: Callable[..., Any],
        originals: Arguments,
        arrays: str,
        library: Library,
        tracer: Tracer,
    ) -> None:
        super().__init__(function, originals)
        self.arrays = arrays
        self._library = library
        self._tracer = tracer

    def kept_call(self) -> Steps:
        def round_trip() -> None:
            if self.arrays != HOST:
                self._arguments = self._fresh_arguments()
            self._call_and_keep()
            self._download(self._result, self._arguments)

        return self._refresh if self.arrays == HOST else self._arguments.clear, round_trip

    def timed_call(self, timer: Timer, calls: int) -> Steps:
        before = self._refresh if self.changed else None
        if timer == "resident":
            return before, self._call
        if timer == "h2d":
            return None, lambda: self._wait(tuple(self._fresh_arguments()))
        if timer == "d2h":
            return self._make_result, lambda: self._download(self._result, self._arguments)
        if self.arrays == HOST:
            return before, lambda: self._download(self._call(), self._arguments)
        return None, partial(self._round_trip, calls)

    def inspect(self) -> _core.FunctionInfo:
        def launch() -> None:
            self._result = self._function(*self._arguments)

        if self.changed:
            self._refresh()
        traced = self._tracer(launch, lambda: self._wait(self._result))
        self._result = None
        return self._info(*traced)

    def _check_parts(self, parts: tuple[Any, ...]) -> None:
        """They may be anywhere."""

    def _copy(self, array: Any) -> Any:
        return self._library.upload(array)

    def _refresh(self) -> None:
        super()._refresh()
        self._wait(tuple(self._arguments))

    def _wait(self, result: Any) -> None:
        super()._wait(result)
        self._library.wait()

    def _make_result(self) -> None:
        """For each download, as JAX keeps what it has once downloaded."""
        if self.changed:
            self._refresh()
        self._call_and_keep()

    def _download(self, result: Any, arguments: list[Any]) -> None:
        changed = (arguments[place] for place in self.changed)
        for part in changed if result is None else parts_of(result):
            download(part)

    def _round_trip(self, calls: int) -> None:
        arguments = self._fresh_arguments()
        for _ in range(calls):
            result = self._function(*arguments)
            self._wait(result)
        self._download(result, arguments)
