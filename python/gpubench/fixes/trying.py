"""Each fix has a small race of its own, against the function as it was."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from gpubench import _core
from gpubench.cases import Entry
from gpubench.contest import Race
from gpubench.errors import ending_for
from gpubench.fixes.applying import with_fix
from gpubench.fixes.choosing import measured_in, sizes_for, why_unfit
from gpubench.flags import flags_for
from gpubench.listener import Listener
from gpubench.tracing import no_trace
from gpubench.verify.evidence import distance
from gpubench.verify.judge import Rules
from gpubench.verify.nudging import largest_in
from gpubench.verify.outcome import Given
from gpubench.verify.pairing import pairs
from gpubench.verify.values import Reader

SHARE_TO_VERIFY = 0.1  # of max_time, for the reference's calls
LARGEST_ERROR = 1e-3  # that float32 may bring
WHY_NO_SIZE = {
    "graph": "its trace is missing, or shows a wait, a copy or a changed argument",
    "staged": "its arrays are too small",
}


class ErrorCheck:
    """Each array's error is a share of its largest value."""

    def __init__(self) -> None:
        self.largest = 0.0

    def __call__(self, expected: Any, got: Any) -> bool:
        error = 0.0
        for pair in pairs(Reader().read(expected), Reader().read(got)):
            right = pair.expected.values.ravel()
            apart = float(np.max(distance(right, pair.got.values.ravel()), initial=0))
            error = max(error, apart / (largest_in(right) or 1))
        if error <= LARGEST_ERROR:
            self.largest = max(self.largest, error)
        return error <= LARGEST_ERROR


class FixTrials:
    def __init__(
        self, race: Race, results: _core.Results, limits: list[str], listener: Listener
    ) -> None:
        self._race = race
        self._results = results
        self._limits = limits
        self._listener = listener

    @cached_property
    def _document(self) -> Any:
        return json.loads(self._results.json())

    def add_all(self, fixes: list[str], are_named: bool) -> None:
        """Only one that the user has named is worth a word if it cannot be measured."""
        for entry in self._race.entries.values():
            for fix in fixes if entry.is_on_gpu else ():
                if self._listener.stopped_by or not self._document["gpubench"]["machine"]["gpu"]:
                    return
                try:
                    trouble = self._add(entry, fix, are_named)
                except Exception as error:  # such as a GPU that is lost; the race still stands
                    trouble = ending_for(error).reason
                if trouble and are_named:
                    self._listener.notice(f"no {fix} fix for {entry.name}: {trouble}")

    def _add(self, entry: Entry, fix: str, is_named: bool) -> str:
        race = self._race
        if trouble := why_unfit(fix, entry, race.inputs.smallest, race.dtype):
            return trouble
        rows = [row for row in self._document["benchmarks"] if row["workload"] == race.name]
        measured = list(measured_in(rows, race.reference.name, entry.name))
        seconds = SHARE_TO_VERIFY * self._document["gpubench"]["settings"]["max_time"]
        if not measured:
            return "it was not verified"
        if not (sizes := sizes_for(fix, measured, is_named, seconds)):
            return WHY_NO_SIZE.get(fix, "verifying it would take too long")
        return self._race_at(sizes, entry, fix)

    def _race_at(self, sizes: list[int], entry: Entry, fix: str) -> str:
        race = self._race
        fixed, check = with_fix(entry, fix), ErrorCheck()
        pair = replace(
            race,
            entries={one.name: one for one in (race.reference, entry, fixed)},
            rules=Rules(check, None) if fix == "float32" else replace(race.rules),
            tracer=no_trace,
        )
        timer = "total" if fix == "staged" else "resident"
        only = f"/({entry.name}|{fixed.name})/[0-9]+/{timer}".replace(".", "[.]")
        flags = flags_for({"sizes": sizes, "no_refine": True, "benchmark_filter": only})
        with self._listener.quiet():
            run = _core.race([*self._limits, *flags], pair, self._listener, self._results)
        own = json.loads(run.json())["gpubench"]
        # One that is wrong at any size is not to be trusted at the others.
        if own["failed"]:
            return str(own["failed"][0]["reason"])
        code = fixed.code(Given(race.inputs.smallest))
        self._results.add_fix(
            run, fix, entry.name, code, check.largest if fix == "float32" else None
        )
        return ""
