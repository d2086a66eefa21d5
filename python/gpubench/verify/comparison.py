"""The order in which a result's numbers are tried: the cheapest evidence first."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpubench.verify import tf32
from gpubench.verify.evidence import Evidence, Values, largest_distance, values_from
from gpubench.verify.nudging import Nudger, largest_in
from gpubench.verify.outcome import Call, Given, Outcome, paired
from gpubench.verify.pairing import MismatchError, Pair
from gpubench.verify.precision import F32, F64, Precision, coarsest, keeping_f64
from gpubench.verify.rounding import (
    Difference,
    beyond_noise,
    is_like_its_neighbours,
    take_wide,
    unexplained,
)
from gpubench.verify.shifting import Shifter, is_under, may_be_tf32, tf32_cap
from gpubench.verify.tolerance import Tolerance, half_of_digits, mismatch_in
from gpubench.verify.widening import is_gone, rounding_cap, wide_values

SWITCHED = 8  # times as far as it moves by itself


class Subject(NamedTuple):
    """A function, to be called on any inputs."""

    name: str
    is_on_gpu: bool
    call: Callable[[Given], Call]
    takes_f64: Callable[[], bool]
    asks_for_tf32: Callable[[], bool]  # in a way that gpubench cannot turn off
    why_it_may_differ: str = ""  # from the reference, and still be right

    def outcome(self, given: Given) -> Outcome:
        return Outcome(self.call(given))


class Agreement(NamedTuple):
    doubt: str = ""  # why it shows nothing
    tf32_switch: str = ""


def is_repeat(one: Outcome, other: Outcome) -> bool:
    try:
        return all(
            np.array_equal(pair.expected.values, pair.got.values, equal_nan=True)
            for pair in paired(one, other)
        )
    except MismatchError:
        return False


def farthest(one: Outcome, other: Outcome) -> float:
    arrays = ((pair.expected.values, pair.got.values) for pair in paired(one, other))
    return max((largest_distance(a.ravel(), b.ravel()) for a, b in arrays), default=0)


class Comparison:
    """With one result of the reference. The methods raise MismatchError."""

    def __init__(self, reference: Subject, expected: Outcome, tolerance: Tolerance | None) -> None:
        self.expected = expected
        self._reference = reference
        self._tolerance = tolerance
        self._nudger = Nudger(expected.given)
        self._evidence: dict[Precision, Evidence] = {}

    def require_steady(self, again: Outcome) -> None:
        """Threads that add in a changing order differ too, but only by rounding."""
        for one in unexplained(self._differences(paired(self.expected, again)), Difference.plain):
            allowed = 0 if one.is_whole else one.precision.rtol * largest_in(one.expected)
            if largest_distance(one.expected, one.got) > allowed:
                raise MismatchError("", "it differs from call to call")

    def beyond_plain_bound(self, found: list[Pair]) -> list[Difference]:
        bound = self._tolerance.plain if self._tolerance else Difference.plain
        return unexplained(self._differences(found), bound)

    def explain(
        self, differences: list[Difference], subject: Subject | None, got: Outcome | None = None
    ) -> Agreement:
        """Given its whole outcome as `got`, a GPU function may be found to use TF32."""
        groups = defaultdict(list)
        for one in differences:
            groups[one.precision].append(one)
        found = Agreement()
        for precision, group in sorted(groups.items(), key=lambda entry: entry[0] != F32):
            if self._tolerance:
                self._tolerance.require_met(group, self._evidence_for(precision))
                continue
            allows_tf32 = bool(got and subject and subject.is_on_gpu and precision == F32)
            group = self._beyond_wide(group)
            left = beyond_noise(group, self._evidence_for(precision))
            if left and allows_tf32 and (switched := self._without_tf32(subject, got)):
                return switched
            if left and subject:
                left, uses_tf32 = self._beyond_own_rounding(left, subject, allows_tf32)
                found = found._replace(tf32_switch=tf32.OTHER_SWITCH) if uses_tf32 else found
            found = found._replace(doubt=found.doubt or self._doubt_on(group, left))
        return found

    def _differences(self, found: list[Pair]) -> list[Difference]:
        """A function may choose a type for whole numbers, but may not narrow the inputs' own."""
        given = self._nudger.precision

        def precision_of(pair: Pair) -> Precision:
            return coarsest([given or pair.got.precision, pair.expected.precision]) or F64

        return [Difference(pair, precision_of(pair)) for pair in found]

    def _evidence_for(self, precision: Precision) -> Evidence:
        if precision not in self._evidence:
            self._evidence[precision] = Evidence(
                self._reference.outcome, self.expected, self._nudger, precision
            )
        return self._evidence[precision]

    def _beyond_wide(self, differences: list[Difference]) -> list[Difference]:
        for one in differences:
            take_wide(one, self._evidence_for(one.precision))
        return unexplained(differences, Difference.plain)

    def _beyond_own_rounding(
        self, differences: list[Difference], subject: Subject, allows_tf32: bool
    ) -> tuple[list[Difference], bool]:
        """For a function that rounds more than the reference does. And whether that is TF32."""
        wide: Values = {}
        if any(one.wide is not None for one in differences) and subject.takes_f64():
            with keeping_f64():
                widened = self._nudger.widened(fills_digits=True)
                wide = values_from(subject.outcome, widened, self.expected)
        left = []
        for one in differences:
            if (values := wide_values(one, wide)) is not None:
                if not is_gone(one, values):
                    return [one], False
                one.is_rounding = True
            if not (
                is_under(rounding_cap, one) if one.is_rounding else is_like_its_neighbours(one)
            ):
                left.append(one)
        if not left:
            return [], allows_tf32 and subject.asks_for_tf32()
        allows_tf32 = allows_tf32 and all(map(may_be_tf32, left))
        functions = self._reference.outcome, subject.outcome
        shifter = Shifter(functions, self.expected, self._nudger, left)
        left = shifter.beyond_jumps(left, shifter.reordering_cap)
        if left and allows_tf32:
            return shifter.beyond_jumps(left, tf32_cap), True
        return left, False

    def _without_tf32(self, subject: Subject | None, got: Outcome | None) -> Agreement | None:
        """If a switch changes its result, it is judged with that switch off."""
        assert subject
        assert got
        for switch in tf32.switches():
            with switch.off():
                exact = Outcome(subject.call(self.expected.given))
            change = farthest(got, exact)
            # Atomic sums differ from call to call with no switch at all.
            if change and change > SWITCHED * self._spread_of(subject, got):
                with switch.off():
                    differences = self.beyond_plain_bound(paired(self.expected, exact))
                    return self.explain(differences, subject)._replace(tf32_switch=switch.words)
        return None

    def _spread_of(self, subject: Subject, got: Outcome) -> float:
        return max(farthest(got, Outcome(subject.call(self.expected.given))) for _ in range(2))

    def _doubt_on(self, differences: list[Difference], left: list[Difference]) -> str:
        name = self._reference.name
        if left:
            mismatch = mismatch_in(left)
            if any(one.noise for one in left) or unexplained(left, half_of_digits):
                raise mismatch
            return f"no input can be nudged to tell rounding from a mistake, and {mismatch}"
        for one in differences:
            if not one.is_unsteady(self._nudger.largest):
                continue
            if one.is_whole:  # as indices are, of which a near one is no nearer to right
                raise mismatch_in(self.beyond_plain_bound([one.pair]))
            return f"rounding alone moves the result of the reference, {name}, too far to tell"
        return ""
