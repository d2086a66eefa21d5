"""What the functions of a race share at one size."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from gpubench import _core
from gpubench.arguments import OwnArguments
from gpubench.arrays import HOST, Library, library_named
from gpubench.lazy import finished
from gpubench.leftovers import Leftovers
from gpubench.reachable import kinds_reached_by
from gpubench.remembering import FirstCall
from gpubench.verify.comparison import Subject
from gpubench.verify.judge import Judge, Rules, UsualJudge, judge_for
from gpubench.verify.outcome import Call, Given

RAW_KERNELS = {"RawKernel", "RawModule", "Function", "data_ptr", "ptr"}
TRITON_KERNELS = {"JITFunction", "Autotuner"}


@dataclass
class Entry:
    """A function, and what it has shown so far."""

    name: str
    function: Callable[..., Any]
    is_on_gpu: bool
    arrays: str
    first_calls: dict[int, FirstCall] = field(default_factory=dict)  # by size
    needs_fresh_arguments: bool = False
    disqualified: str = ""
    keeps_state: bool = False  # known only of a copy

    def library(self) -> Library:
        return library_named(self.arrays)

    def inputs_from(self, given: Given) -> Given:
        return given

    def function_for(self, given: Given) -> Callable[..., Any]:
        """What to call on those inputs. It is asked anew for each call that is verified."""
        return self.function

    def after_call(self) -> None:
        """Of the function that it last gave."""

    def why_it_may_differ(self) -> str:
        return ""

    def explained(self, error: Exception) -> Exception | None:
        """What to raise in the place of an error in a call on the GPU."""
        return None

    def subject(self, library: Library) -> Subject:
        """For the calls that verifying adds."""

        def call(given: Given) -> Call:
            arguments = OwnArguments(given.arguments, library)
            arguments.refresh()
            arguments.watch_for_changes()
            _core.note_call(self.name)
            try:
                result = finished(self.function_for(given)(*arguments.values))
                if self.is_on_gpu:
                    library.wait()
            finally:
                _core.note_call("")
            return call_on(arguments, given, result)

        return Subject(
            self.name,
            self.is_on_gpu,
            call,
            self.takes_any_type,
            self._asks_for_tf32,
            self.why_it_may_differ(),
        )

    def takes_any_type(self) -> bool:
        """A raw kernel would misread another, and might then write anywhere."""
        if not self.is_on_gpu:
            return True
        return self.arrays != HOST and not kinds_reached_by(self.function) & RAW_KERNELS

    def _asks_for_tf32(self) -> bool:
        if self.arrays == "cupy":
            return os.environ.get("CUPY_TF32", "0") != "0"
        return bool(kinds_reached_by(self.function) & TRITON_KERNELS)


def call_on(arguments: OwnArguments, given: Given, result: Any) -> Call:
    arguments.note_changes()
    return Call(given, result, {place: arguments.values[place] for place in arguments.changed})


class Case:
    def __init__(self, size: int, given: Given, rules: Rules, reference: Entry) -> None:
        self.size = size
        self.given = given
        self.leftovers = Leftovers()
        self.judge: Judge | None = None
        self._rules = rules
        self._reference = reference.subject(library_named(HOST))

    def expect(self, call: Call) -> None:
        self.judge = judge_for(self._rules, self._reference, call)

    def difference_from(self, values: Any) -> str:
        """Empty if they are what the reference gives."""
        call = self._reference.call(self.given)
        return UsualJudge(replace(self._rules), self._reference, call).difference_from(values)
