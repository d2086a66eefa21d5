"""The calls of one function on one size's inputs, for the compiled module to time."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from gpubench import _core
from gpubench.arguments import Arguments, OwnArguments
from gpubench.arrays import (
    HOST,
    POISON,
    Library,
    is_array,
    is_foreign_array,
    is_on_gpu,
    is_pending,
    library_named,
)
from gpubench.cases import Case, Entry, call_on
from gpubench.compiling import has_compiler, share_compiling
from gpubench.errors import DisqualifiedError, LeftOnHostError, PointError
from gpubench.inputs import arrays_in, bytes_of, describe, left_on_host
from gpubench.lazy import finished, is_lazy
from gpubench.leftovers import kept_arrays
from gpubench.nested import arrays_of
from gpubench.pools import use_threads
from gpubench.reachable import kinds_reached_by
from gpubench.remembering import FirstCall, remembers_in_arguments, remembers_results
from gpubench.source import OwnModules
from gpubench.sparse import download_sparse, is_sparse, sparse_bytes
from gpubench.verify.judge import Verdict
from gpubench.verify.outcome import Call as MadeCall

Call = Callable[[], object]
Steps = tuple[Call | None, Call]  # what comes before each call, untimed; and the call
Timer = Literal["total", "resident", "h2d", "d2h"]
Traced = tuple[_core.GpuTrace | None, str]  # or why there is no trace
Tracer = Callable[[Callable[[], None], Callable[[], None], set[str]], Traced]

SMALL_BLOCK = 2**20  # allocators keep several of these at hand
QUICKEST_COMPILE = 3e-3  # seconds
TORCH_COMPILED = {"OptimizedModule", "set_eval_frame"}
USES_THE_GPU = (
    "it uses the GPU; give it as a GPU function, or keep it on the CPU (for JAX, with "
    "jax.default_device)"
)
REMEMBERS = (
    "it remembers its results, so a call on the same inputs does no work; race it without its cache"
)
COMPILES = "it compiles in every call; compile it once, outside the function, and race the result"


class Inspection(NamedTuple):
    input_bytes: int
    output_bytes: int
    consumes_input: bool
    arrays: str
    elements: int
    inputs: str
    trace: _core.GpuTrace | None
    why_no_trace: str
    verdict: Verdict


class BoundFunction:
    def __init__(self, entry: Entry, case: Case, library: Library) -> None:
        self._entry = entry
        self._function = entry.function
        self._case = case
        self._library = library
        self._given = entry.inputs_from(case.given)
        self._arguments = OwnArguments(self._given.arguments, library)
        self._result: Any = None
        self._earlier_result: Any = None
        self._is_lazy = True  # until a result shows otherwise
        self._downloads = self._has_matrices = True
        self._part_bytes: list[int] = []
        self._seconds: list[float] = []  # of the calls that were kept
        self._verdict = Verdict(True, "")

    def kept_call(self, poisons: bool) -> Steps:
        def before() -> None:
            self._entry.after_call()
            self._function = self._entry.function_for(self._given)
            self._arguments.drop_arrays()
            self._arguments.watch_for_changes()
            self._before_kept_call()
            self._case.leftovers.spoil()
            if poisons:
                self._poison_free_memory()
            _core.note_call("")

        def poisoned() -> None:
            with self._library.spoiling():
                self._kept_call()

        return before, poisoned if poisons else self._kept_call

    def keep_as_expected(self) -> None:
        self._case.expect(self._made_call())

    def verify(self) -> None:
        assert self._case.judge
        call = self._made_call()
        kept = kept_arrays(call.result, self._earlier_result)
        is_all_kept = 0 < len(kept) == len(arrays_of(call.result, is_array))
        verdict = self._case.judge.verdict_on(self._entry.subject(self._library), call)
        self._verdict = self._verdict if not self._verdict.is_verified else verdict
        if kept and verdict.is_verified:
            writes = self._case.leftovers.learn(kept, self._prepared(self._arguments.originals))
            if is_all_kept and not writes and not call.changed and is_array(call.result):
                self._entry.disqualified = REMEMBERS
        self._earlier_result = None if self._earlier_result is not None else call.result

    def inspect(self) -> Inspection:
        self._entry.disqualified = self._entry.disqualified or self._why_disqualified()
        if self._entry.disqualified:
            raise DisqualifiedError(self._entry.disqualified)
        arguments = self._arguments.originals
        return Inspection(
            bytes_of(arguments),
            sum(self._part_bytes),
            bool(self._arguments.changed),
            self._entry.arrays,
            next((array.size for array in arrays_in(arguments)), 0),
            describe(arguments),
            *self._traced(),
            self._verdict,
        )

    def takes_threads(self) -> bool:
        return False

    def _before_kept_call(self) -> None:
        self._arguments.upload_arrays()

    def _kept_call(self) -> None:
        modules, start = len(sys.modules), time.perf_counter()
        self._result = self._function(*self._arguments.values)
        self._is_lazy = bool(arrays_of(self._result, is_lazy))
        self._result = self._finished(self._result)
        self._seconds.append(time.perf_counter() - start)
        first_calls = self._entry.first_calls
        may_have_loaded = len(sys.modules) > modules or (not first_calls and has_compiler())
        first_calls.setdefault(self._case.size, FirstCall(self._seconds[-1], may_have_loaded))

    def _made_call(self) -> MadeCall:
        result, self._result = self._result, None
        call = call_on(self._arguments, self._given, result)
        outputs = self._arguments.changed_arrays() if result is None else result
        arrays = arrays_of(outputs, is_array)
        matrices = arrays_of(outputs, is_sparse)
        self._has_matrices = bool(matrices)
        self._downloads = self._has_matrices or any(map(is_foreign_array, arrays))
        self._part_bytes = [int(array.nbytes) for array in arrays if hasattr(array, "nbytes")]
        self._part_bytes += map(sparse_bytes, matrices)
        return call

    def _why_disqualified(self) -> str:
        """Also finds out whether its arguments remember."""
        entry, originals, later = self._entry, self._arguments.originals, min(self._seconds)
        if before := self._before_each():
            before()
        seconds = []

        def call_again() -> None:
            start = time.perf_counter()
            self._call()
            seconds.append(time.perf_counter() - start)

        if later < QUICKEST_COMPILE:
            call_again()
        elif share_compiling(call_again) > 0.25:
            return COMPILES
        if self._arguments.changed:
            return ""
        if 2 * seconds[0] < later:
            entry.needs_fresh_arguments |= remembers_in_arguments(self._prepared, originals)
        first = entry.first_calls[self._case.size]
        remembers = remembers_results(self._function, self._prepared, originals, first, later)
        return REMEMBERS if remembers else ""

    def _prepared(self, originals: Arguments) -> Call:
        arguments = OwnArguments(originals, self._library)
        arguments.refresh()
        self._wait_for(arguments.values)
        return lambda: self._finished(self._function(*arguments.values))

    def _poison_free_memory(self) -> None:
        """The library's allocator would hand out blocks that hold an earlier call's result."""
        blocks = [
            self._library.upload(np.full(size, POISON, np.uint8))
            for size in self._part_bytes
            for _ in range(8 if size < SMALL_BLOCK else 1)
        ]
        self._wait_for(blocks)

    def _wait(self) -> None:
        """For the device, if there is one."""

    def _wait_for(self, arrays: Any) -> None:
        for array in arrays_of(arrays, is_pending):
            array.block_until_ready()
        self._wait()

    def _finished(self, result: Any) -> Any:
        if self._is_lazy:
            result = finished(result)
        self._wait()
        return result

    def _restore(self) -> None:
        if self._entry.needs_fresh_arguments:
            self._arguments.refresh()
        else:
            self._arguments.restore()
        self._wait_for(self._arguments.arrays())

    def _before_each(self) -> Call | None:
        is_needed = self._arguments.changed or self._entry.needs_fresh_arguments
        return self._restore if is_needed else None

    def _call(self) -> Any:
        return self._finished(self._function(*self._arguments.values))

    def _traced(self) -> Traced:
        raise NotImplementedError

    def _trace(self, tracer: Tracer) -> Traced:
        def launch() -> None:
            self._result = self._function(*self._arguments.values)

        if before := self._before_each():
            before()
        modules = OwnModules(self._entry.function).names() if self._entry.is_on_gpu else set()
        traced = tracer(launch, lambda: self._finished(self._result), modules)
        self._result = None
        return traced


class CpuFunction(BoundFunction):
    def __init__(self, entry: Entry, case: Case, tracer: Tracer | None) -> None:
        """With a `tracer`, it is checked for work on the GPU."""
        super().__init__(entry, case, library_named(HOST))
        self._tracer = tracer
        self._is_jax = False

    def timed_call(self, timer: Timer, calls: int) -> Steps:
        if self._is_lazy:
            return self._before_each(), self._call
        if before := self._before_each():
            return before, lambda: self._function(*self._arguments.values)
        return None, partial(self._function, *self._arguments.values)

    def takes_threads(self) -> bool:
        """JAX's pool has a fixed size, and torch.compile would compile again for each."""
        return not self._is_jax and not kinds_reached_by(self._function) & TORCH_COMPILED

    def use_threads(self, threads: int) -> None:
        use_threads(threads)

    def _made_call(self) -> MadeCall:
        if any(map(is_on_gpu, arrays_of(self._result, is_foreign_array))):
            raise PointError(USES_THE_GPU)
        self._is_jax = bool(arrays_of((self._result, self._arguments.values), is_pending))
        return super()._made_call()

    def _traced(self) -> Traced:
        if self._tracer and (trace := self._trace(self._tracer)[0]) and trace.kernels:
            raise PointError(USES_THE_GPU)
        return None, ""


class GpuFunction(BoundFunction):
    def __init__(self, entry: Entry, case: Case, library: Library, tracer: Tracer) -> None:
        super().__init__(entry, case, library)
        self._copies_itself = entry.arrays == HOST
        self._tracer = tracer

    def timed_call(self, timer: Timer, calls: int) -> Steps:
        if timer == "resident":
            return self._before_each(), self._call
        if timer == "h2d":
            return None, lambda: self._wait_for(self._arguments.uploaded_arrays())
        if timer == "d2h":
            return self._make_result, lambda: self._download(self._result)
        if self._copies_itself:
            return self._before_each(), lambda: self._download(self._call())
        return self._before_each(), partial(self._round_trip, calls)

    def _before_kept_call(self) -> None:
        if self._copies_itself:
            self._arguments.upload_arrays()

    def _kept_call(self) -> None:
        if not self._copies_itself:
            self._arguments.upload_arrays()
        try:
            super()._kept_call()
        except Exception as error:
            originals = self._arguments.originals
            if not self._copies_itself and (kind := left_on_host(originals, self._library)):
                raise LeftOnHostError(kind) from error
            if explained := self._entry.explained(error):
                raise explained from error
            raise
        self._download(self._result)

    def _wait(self) -> None:
        self._library.wait()

    def _traced(self) -> Traced:
        trace, why_none = self._trace(self._tracer)
        is_idle = trace and not trace.kernels and not self._copies_itself
        if is_idle and (kind := left_on_host(self._arguments.originals, self._library)):
            raise LeftOnHostError(kind) from PointError("it ran nothing on the GPU")
        return trace, why_none

    def _make_result(self) -> None:
        """For each download, as JAX keeps what it has once downloaded."""
        if before := self._before_each():
            before()
        self._result = self._call()

    def _download(self, result: Any) -> None:
        if self._downloads:
            outputs = self._arguments.changed_arrays() if result is None else result
            for array in arrays_of(outputs, is_foreign_array):
                self._library.download(array)
            for matrix in arrays_of(outputs, is_sparse) if self._has_matrices else ():
                download_sparse(matrix)

    def _round_trip(self, calls: int) -> None:
        self._arguments.upload_arrays()
        for _ in range(calls):
            result = self._call()
        self._download(result)
