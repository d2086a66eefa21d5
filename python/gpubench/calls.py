"""The calls of one function on one size's inputs, for the compiled module to time."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from gpubench import _core
from gpubench.arguments import Arguments, OwnArguments
from gpubench.arrays import HOST, Library, download, is_on_gpu, is_pending, numpy_library
from gpubench.comparable import Comparable, comparable
from gpubench.errors import PointError
from gpubench.inputs import arrays_in, bytes_of
from gpubench.nested import leaves, mapped

Call = Callable[[], object]
Steps = tuple[Call | None, Call]  # what comes before each call, untimed; and the call
Timer = Literal["total", "resident", "h2d", "d2h"]
Traced = tuple[_core.GpuTrace | None, str]  # or why there is no trace
Tracer = Callable[[Callable[[], None], Callable[[], None]], Traced]

FEWEST_TO_CHANGE = 10  # fewer values may already be as an in-place function would leave them
SMALL_BLOCK = 2**20  # allocators keep several of these at hand
USES_THE_GPU = (
    "it uses the GPU; give it as a GPU function, or keep it on the CPU (for JAX, with "
    "jax.default_device)"
)


class BoundFunction:
    def __init__(
        self, function: Callable[..., Any], originals: Arguments, arrays: str, library: Library
    ) -> None:
        self.input_bytes = bytes_of(originals)
        self._function = function
        self._arrays = arrays
        self._library = library
        self._arguments = OwnArguments(originals, library)
        self._elements = next((array.size for array in arrays_in(originals)), 0)
        self._result: Any = None
        self._part_bytes: list[int] = []

    @property
    def output_bytes(self) -> int:
        return sum(self._part_bytes)

    @property
    def changed(self) -> set[int]:
        return self._arguments.changed

    def results(self) -> list[Comparable]:
        self._arguments.note_changes()
        result, self._result = self._result, None
        if result is None:
            return self._inputs_as_left()
        parts = leaves(mapped(result, download))
        if not parts:
            raise PointError("it returns an empty container, so there is nothing to verify")
        found = [comparable(part) for part in parts]
        sizes = zip(parts, found, strict=True)
        self._part_bytes = [getattr(part, "nbytes", one.bytes.size) for part, one in sizes]
        return found

    def _inputs_as_left(self) -> list[Comparable]:
        now = leaves(mapped(self._arguments.values, download))
        places = [place for place, leaf in enumerate(now) if isinstance(leaf, np.ndarray | list)]
        found = [
            comparable(now[place])._replace(is_unchanged_input=place not in self.changed)
            for place in places
        ]
        self._part_bytes = [bytes_of(now[place]) for place in places if place in self.changed]
        count = sum(np.prod(one.shape) for one in found)
        if not self._part_bytes and not 0 < count < FEWEST_TO_CHANGE:
            raise PointError("it returns None and changes no array, so there is nothing to verify")
        return found

    def _poison_free_memory(self) -> None:
        """The library's allocator would hand out blocks that hold an earlier call's result."""
        blocks = [
            self._library.upload(np.full(size, 0xFE, np.uint8))
            for size in self._part_bytes
            for _ in range(8 if size < SMALL_BLOCK else 1)
        ]
        self._wait(blocks)

    def _wait(self, result: Any) -> None:
        for part in leaves(result):
            if is_pending(part):
                part.block_until_ready()

    def _restore(self) -> None:
        self._arguments.restore()
        self._wait(self._arguments.values)

    def _before_each(self) -> Call | None:
        return self._restore if self.changed else None

    def _call(self) -> Any:
        result = self._function(*self._arguments.values)
        self._wait(result)
        return result

    def _call_and_keep(self) -> None:
        self._result = self._call()

    def _trace(self, tracer: Tracer) -> Traced:
        def launch() -> None:
            self._result = self._function(*self._arguments.values)

        if self.changed:
            self._restore()
        traced = tracer(launch, lambda: self._wait(self._result))
        self._result = None
        return traced


class CpuFunction(BoundFunction):
    def __init__(
        self, function: Callable[..., Any], originals: Arguments, tracer: Tracer | None
    ) -> None:
        """With a `tracer`, it is checked for work on the GPU."""
        super().__init__(function, originals, HOST, numpy_library())
        self._tracer = tracer
        self._is_pending = False

    def kept_call(self, poisons: bool) -> Steps:
        def before() -> None:
            self._arguments.refresh()
            if poisons:
                self._poison_free_memory()

        return before, self._call_and_keep

    def results(self) -> list[Comparable]:
        if any(map(is_on_gpu, leaves(self._result))):
            raise PointError(USES_THE_GPU)
        self._is_pending = any(map(is_pending, leaves(self._result)))
        return super().results()

    def timed_call(self, timer: Timer, calls: int) -> Steps:
        if self._is_pending:
            return self._before_each(), self._call
        if self.changed:
            return self._arguments.restore, lambda: self._function(*self._arguments.values)
        return None, partial(self._function, *self._arguments.values)

    def inspect(self) -> _core.FunctionInfo:
        if self._tracer and (trace := self._trace(self._tracer)[0]) and trace.kernels:
            raise PointError(USES_THE_GPU)
        return _core.FunctionInfo(HOST, self._elements, None, "")


class GpuFunction(BoundFunction):
    def __init__(
        self,
        function: Callable[..., Any],
        originals: Arguments,
        arrays: str,
        library: Library,
        tracer: Tracer,
    ) -> None:
        super().__init__(function, originals, arrays, library)
        self._tracer = tracer

    def kept_call(self, poisons: bool) -> Steps:
        copies_itself = self._arrays == HOST

        def before() -> None:
            self._arguments.drop_arrays()
            if copies_itself:
                self._arguments.upload_arrays()
            if poisons:
                self._poison_free_memory()

        def round_trip() -> None:
            if not copies_itself:
                self._arguments.upload_arrays()
            self._call_and_keep()
            self._download(self._result, self._arguments.values)

        return before, round_trip

    def timed_call(self, timer: Timer, calls: int) -> Steps:
        if timer == "resident":
            return self._before_each(), self._call
        if timer == "h2d":
            return None, lambda: self._wait(self._arguments.uploaded())
        if timer == "d2h":
            return self._make_result, lambda: self._download(self._result, self._arguments.values)
        if self._arrays == HOST:
            return self._before_each(), lambda: self._download(self._call(), ())
        return self._before_each(), partial(self._round_trip, calls)

    def inspect(self) -> _core.FunctionInfo:
        return _core.FunctionInfo(self._arrays, self._elements, *self._trace(self._tracer))

    def _wait(self, result: Any) -> None:
        super()._wait(result)
        self._library.wait()

    def _make_result(self) -> None:
        """For each download, as JAX keeps what it has once downloaded."""
        if self.changed:
            self._restore()
        self._call_and_keep()

    def _download(self, result: Any, arguments: Arguments) -> None:
        if result is None:
            result = tuple(
                leaf for place, leaf in enumerate(leaves(arguments)) if place in self.changed
            )
        mapped(result, download)

    def _round_trip(self, calls: int) -> None:
        arguments = self._arguments.uploaded()
        for _ in range(calls):
            result = self._function(*arguments)
            self._wait(result)
        self._download(result, arguments)
