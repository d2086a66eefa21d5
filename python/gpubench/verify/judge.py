"""Verifying the functions of one case against the first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from gpubench.copying import own_copy
from gpubench.errors import PointError
from gpubench.verify.comparison import Agreement, Comparison, Subject, is_repeat
from gpubench.verify.outcome import Call, Outcome, paired
from gpubench.verify.pairing import MismatchError, Pair
from gpubench.verify.precision import Precision
from gpubench.verify.tolerance import Tolerance

Check = Callable[[Any, Any], Any]
REPEATS = 6  # of the reference, before a function fails, as a random one may give the same twice
OWN_CHECK = (
    "if the two may differ, pass check=lambda expected, got: ... to compare them yourself, or "
    "check=False"
)


class Verdict(NamedTuple):
    is_verified: bool
    words: str  # how, or why not
    tf32_switch: str = ""


@dataclass
class Rules:
    """What the judges of a race share."""

    check: Check | bool
    tolerance: Tolerance | None
    reference_varies: bool = False
    precision: Precision | None = None  # the finest in the reference's results


class Judge(Protocol):
    def verdict_on(self, subject: Subject, call: Call) -> Verdict:
        """Raises PointError if it is wrong."""


def judge_for(rules: Rules, reference: Subject, call: Call) -> Judge:
    """`call` is the reference's."""
    if callable(rules.check):
        return OwnCheck(rules.check, reference.name, call.on_host())
    return UsualJudge(rules, reference, call) if rules.check else NoCheck()


class NoCheck:
    def verdict_on(self, subject: Subject, call: Call) -> Verdict:
        return Verdict(False, "check is False")


@dataclass
class OwnCheck:
    check: Check
    reference: str
    expected: Any

    def verdict_on(self, subject: Subject, call: Call) -> Verdict:
        if subject.name != self.reference:
            answer = self.check(own_copy(self.expected), call.on_host())
            if answer is None:
                raise PointError("check returned None; it must return True or False")
            if not np.all(answer):
                raise PointError(f"wrong result: check finds it unlike {self.reference}'s")
        return Verdict(True, f"against {self.reference}, by the given check")


class UsualJudge:
    def __init__(self, rules: Rules, reference: Subject, call: Call) -> None:
        self._rules = rules
        self._reference = reference
        self._expected = Outcome(call)
        self._comparison = Comparison(reference, self._expected, rules.tolerance)
        self._repeats = 0
        self._last_explained: tuple[str, Outcome, Agreement] | None = None
        found = [rules.precision, *(part.precision for part in self._expected.numbers())]
        rules.precision = min(filter(None, found), default=None)

    def verdict_on(self, subject: Subject, call: Call) -> Verdict:
        got, name = Outcome(call), self._reference.name
        if kind := got.unknown_kind():
            raise PointError(
                f"its result holds a {kind}, which cannot be compared; return arrays, or pass "
                "check=lambda expected, got: ..."
            )
        agreement = Agreement()
        if subject.name == name:
            self._note_repeat(got)
        elif not self._rules.reference_varies:
            try:
                agreement = self._agreement(subject, got)
            except MismatchError as error:
                if subject.why_it_may_differ:
                    return Verdict(False, subject.why_it_may_differ)
                if not self._varies(REPEATS):
                    is_steady = is_repeat(got, Outcome(subject.call(self._expected.given)))
                    remark = "" if is_steady else "; its result changes from call to call"
                    raise PointError(f"wrong result: {error}{remark}; {OWN_CHECK}") from None
        if self._rules.reference_varies:
            return Verdict(False, f"the reference, {name}, differs from call to call")
        if why := self._expected.why_it_shows_nothing():
            return Verdict(False, f"the reference, {name}, {why}")
        words = f"every element equals {name}'s, within {self._rules.tolerance or 'rounding'}"
        return Verdict(not agreement.doubt, agreement.doubt or words, agreement.tf32_switch)

    def difference_from(self, values: Any) -> str:
        """Empty if another program's array is the reference's result, or a part of it."""
        (got,) = Outcome(Call(self._expected.given, values, {})).numbers()
        words = f"it gives {got.values.size} values, and no array of yours has as many"
        for part in self._expected.numbers():
            if part.values.size != got.values.size:
                continue
            try:
                differences = self._comparison.beyond_plain_bound([Pair(part, got, "")])
                return self._comparison.explain(differences, None).doubt
            except MismatchError as error:
                words = error.difference
        return words

    def _agreement(self, subject: Subject, got: Outcome) -> Agreement:
        differences = self._comparison.beyond_plain_bound(paired(self._expected, got))
        if not differences or self._varies(1):
            return Agreement()
        if self._last_explained:
            name, earlier, agreement = self._last_explained
            if name == subject.name and is_repeat(earlier, got):
                return agreement
        agreement = self._comparison.explain(differences, subject, got)
        self._last_explained = subject.name, got, agreement
        return agreement

    def _note_repeat(self, again: Outcome) -> None:
        self._repeats += 1
        try:
            self._comparison.require_steady(again)
        except MismatchError:
            self._rules.reference_varies = True

    def _varies(self, repeats: int) -> bool:
        while self._repeats < repeats and not self._rules.reference_varies:
            self._note_repeat(Outcome(self._reference.call(self._expected.given)))
        return self._rules.reference_varies
