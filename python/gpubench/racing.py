"""Racing a user's own functions."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from numbers import Real
from typing import Any

from gpubench import _core
from gpubench.against import add_built_in, require_suitable
from gpubench.arrays import HOST, LIBRARIES
from gpubench.cases import Entry
from gpubench.contest import Race
from gpubench.errors import as_utf8
from gpubench.fixes.choosing import asked_for
from gpubench.fixes.trying import FixTrials
from gpubench.flags import flags_for, text_of
from gpubench.inputs import Inputs
from gpubench.listener import Listener, each_warning_once
from gpubench.pools import libraries_in_use, use_threads
from gpubench.porting.choosing import AUTO, is_auto, with_twins
from gpubench.porting.converting import lent_methods
from gpubench.result import Result, finish
from gpubench.tensors import is_module
from gpubench.tracing import no_trace
from gpubench.tracing import trace as trace_call
from gpubench.verify.judge import Check, Rules
from gpubench.verify.precision import BF16, F16
from gpubench.verify.tolerance import Tolerance

Function = Callable[..., Any]
GpuEntry = Function | str | tuple[Function | str, str]

USUAL_SIZES = "1e1..1e8"


def named(given: Any, side: str, taken: Iterable[str] = ()) -> dict[str, Any]:
    """A lone function keeps its own name, if that will do."""
    if isinstance(given, Mapping):
        return dict(given)
    function = given[0] if isinstance(given, tuple) and given else given
    name = getattr(function, "__name__", "model" if is_module(function) else "")
    if is_auto(function):
        name = AUTO
    return {name if re.fullmatch(r"\w+", name, re.ASCII) and name not in taken else side: given}


def entries_for(cpu: Any, gpu: Any, arrays: str | None) -> dict[str, Entry]:
    entries = {
        name: Entry(name, function, False, HOST) for name, function in named(cpu, "cpu").items()
    }
    if not entries:
        raise ValueError("cpu is empty; its first function is what the others are verified against")
    for name, given in ({} if gpu is None else named(gpu, "gpu", entries)).items():
        function, library = (
            given if isinstance(given, tuple) and len(given) == 2 else (given, arrays)
        )
        if name in entries:
            raise ValueError(f"{name!r} is in both cpu and gpu; rename one")
        if is_auto(function):
            entries[name] = Entry(name, function, True, library or "")
            continue
        if not callable(function):
            kind = ValueError if isinstance(function, str) else TypeError
            raise kind(f"gpu is {function!r}; give a function, or 'auto' for the CPU's own")
        if not isinstance(library, str) or library not in LIBRARIES:
            raise ValueError(
                f"arrays is {library!r} for {name}; say what it takes: 'torch', 'cupy', 'jax' or "
                "'numba' arrays on the GPU, or 'numpy' if it does its own copies"
            )
        entries[name] = Entry(name, function, True, library)
    for name, entry in entries.items():
        if not isinstance(name, str) or not (
            callable(entry.function) or (entry.is_on_gpu and is_auto(entry.function))
        ):
            kind = type(entry.function).__name__
            raise TypeError(f"{name!r} is a {kind}; give a function, or {{'name': function}}")
    return entries


def tolerance(name: str, value: float | None, limit: float) -> float | None:
    if value is not None and not 0 <= value < limit:
        raise ValueError(f"{name} is {value}; it must be from 0 to under {limit}")
    return None if value is None else float(value)


def rules_for(check: Check | bool, rtol: float | None, atol: float | None) -> Rules:
    given = Tolerance(tolerance("rtol", rtol, 1), tolerance("atol", atol, math.inf))
    if not callable(check) and not isinstance(check, bool):
        raise TypeError(f"check is {check!r}; give a function of (expected, got), or False")
    if given == (None, None):
        return Rules(check, None)
    if check is not True:
        raise ValueError("check takes the place of rtol and atol; leave those out")
    return Rules(check, given)


def inputs_for(
    make: Any, sizes: str | float | Iterable[float] | None, reference: Function
) -> Inputs:
    if is_module(make):
        raise TypeError("make is a model; give its input there, and the model as cpu")
    if not callable(make):
        if sizes is not None:
            raise ValueError(
                "one input has no sizes; give a function of the size, or leave sizes out"
            )
        return Inputs(lambda size: make, [1], is_module(reference))
    sizes = USUAL_SIZES if sizes is None else sizes
    if not isinstance(sizes, str):
        numbers = list(sizes) if isinstance(sizes, Iterable) else [sizes]
        if not all(isinstance(size, Real) for size in numbers):
            raise TypeError(f"sizes is {numbers}; give numbers, from which make builds any shape")
        sizes = text_of(map(round, numbers))
    return Inputs(make, _core.parse_sizes(sizes), is_module(reference))


def race(
    make: Any,
    cpu: Function | Mapping[str, Function],
    gpu: GpuEntry | Mapping[str, GpuEntry] | None = None,
    *,
    arrays: str | None = None,
    sizes: str | float | Iterable[float] | None = None,
    unit: str | None = None,
    name: str = "race",
    rtol: float | None = None,
    atol: float | None = None,
    check: Check | bool = True,
    fixes: bool | Iterable[str] = True,
    against: str | None = None,
    threads: int | None = None,
    max_time: float | None = None,
    max_memory: int | str | None = None,
    quick: bool = False,
    require_gpu: bool = False,
    trace: bool = True,
    progress: bool | None = None,
) -> Result:
    """Verifies and times functions at each size, and finds from what size each pays.

    make: A function that gives the input at a size, or a tuple of arguments: NumPy arrays, tensors,
        JAX's arrays, SciPy's sparse matrices or other values. It is also called at sizes between
        yours, which are passed over if it raises. Or the one input itself, or a tuple of them.
    cpu: A function or a PyTorch model, or `{name: function}`. All others are verified against the
        first, so put a quick one first. Names take letters, digits, `-`, `_` and `.`.
    gpu: The same; or `"auto"`, to run that first one on the GPU. To mix libraries, give
        `{name: (function, arrays)}`. Without it, the CPU functions race each other.
    arrays: What GPU functions take: `"torch"`, `"cupy"`, `"jax"` or `"numba"` arrays on the GPU, or
        `"numpy"` if they do their own copies. `auto` chooses for itself unless this is given.
    sizes: A list, or a range such as `"1..4096:x4"`. By default `"1e1..1e8"`.
    unit: What a size counts, such as `"samples"`, for the answer and the plots.
    name: For the answer, and the rows of a saved file.
    rtol, atol: For a function that approximates: a value may be off by
        `atol + rtol * abs(expected)`. Rounding needs neither.
    check: Your own comparison, as `check(expected, got)` on host values. `False` verifies nothing.
    fixes: `True` tries the quick fixes that the trace points to, and `False` none. A list of
        `"graph"`, `"staged"`, `"float32"` and `"compile"` tries those, and says why if one fails.
    against: A built-in workload to time on the same arrays, to see what tuned code would gain.
    threads: The most that a CPU function is timed with. By default, all that are allowed.
    max_time: Seconds for one function at one size; a slower one is skipped there. 30 by default.
    max_memory: Bytes, or as `"8GB"`. It allows for four times the inputs, but not for a function's
        temporary arrays. A `MemoryError` skips the point.
    quick: Short samples, and no sizes in between.
    require_gpu: Raise if there is no GPU.
    trace: Whether to trace one GPU call at each size with CUPTI.
    progress: Whether to show a bar. By default, on a terminal and in a notebook.

    A bad argument raises. A function that raises, or is wrong, fails only that point, and its first
    traceback goes to standard error. A call that runs past `max_time` is named there too.

    After Ctrl-C, the `KeyboardInterrupt` has the finished points as its `result`; in a notebook,
    that is `sys.last_value.result`. After a crash or a signal that you do not handle, they are
    saved as `gpubench-NAME-PID.json` in the current folder.
    """
    entries = entries_for(cpu, gpu, arrays)
    if name == against:
        raise ValueError(f"name and against are both {name!r}; choose another name")
    rules = rules_for(check, rtol, atol)
    if unit is not None and not (isinstance(unit, str) and unit.strip()):
        raise ValueError(f"unit is {unit!r}; give a word, such as 'samples'")
    fixes_to_try = asked_for(fixes)
    limits = flags_for({"max_time": max_time, "max_memory": max_memory, "threads": threads})
    inputs = inputs_for(make, sizes, next(iter(entries.values())).function)
    contest = Race(
        name, *with_twins(entries, inputs), inputs, rules, trace_call if trace else no_trace
    )
    flags = flags_for({"sizes": inputs.sizes, "quick": quick, "require_gpu": require_gpu})

    with closing(Listener(progress)) as listener, each_warning_once(), lent_methods:
        if against:
            require_suitable(against, inputs, listener)
        libraries_in_use()  # PyTorch settles its number of threads when it is first asked
        try:
            results = _core.race([*limits, *flags], contest, listener, None)
        finally:
            use_threads(0)
        if rules.precision in (F16, BF16):  # whatever the inputs' type
            results.set_dtype(rules.precision.name)
        results.set_unit(name, as_utf8(unit or "").strip())
        try:
            FixTrials(contest, results, limits, listener).add_all(fixes_to_try, fixes is not True)
            if against and not listener.stopped_by:
                add_built_in(results, against, limits, contest.case_at, listener)
        except KeyboardInterrupt as interrupt:
            listener.stopped_by, results.interrupted = interrupt, True
    for key, (version, pool) in libraries_in_use().items():
        results.add_library(key, version, *pool)
    return finish(results, listener)
