"""A result's answers as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

Kind = TypeVar("Kind", bound="Record")
SERIES = ("workload", "dtype", "params", "param")


@dataclass(frozen=True, kw_only=True)
class Record:
    """What the next three have in common. Any field of their JSON is also `record["name"]`.

    workload, dtype, params: The series.
    param: The parameter that is swept, if any. Its values then stand for the sizes.
    """

    workload: str
    dtype: str
    params: Mapping[str, Any]
    param: str | None
    _entry: Mapping[str, Any] = field(repr=False, compare=False)

    def __getitem__(self, key: str) -> Any:
        return self._entry[key]


@dataclass(frozen=True, kw_only=True)
class Advice(Record):
    """Which side to use over a range of sizes.

    data: Where the data are: `"resident"`, `"ordinary"` or `"pinned"`.
    use: `"cpu"`, `"gpu"` or `"either"`.
    from_, to: The range.
    """

    data: Literal["resident", "ordinary", "pinned"]
    use: Literal["cpu", "gpu", "either"]
    from_: int
    to: int


@dataclass(frozen=True, kw_only=True)
class Finding(Record):
    """One line of an answer. What does not apply is `None`.

    kind, text: [What it says](json.md#finding), and the line as printed.
    size, count: Where it was found, and how many launches, waits, copies or calls.
    file, line, kernel: From a trace: the line at fault, and its kernel.
    fix, speedup: A fix that was measured, and its gain.
    code: The lines to paste, for a fix; otherwise the text of the line at fault.
    """

    kind: str
    text: str
    count: int | None
    size: int | None
    file: str | None
    line: int | None
    kernel: str | None
    fix: Literal["graph", "staged", "float32", "compile"] | None
    speedup: float | None
    code: str | None


@dataclass(frozen=True, kw_only=True)
class Crossover(Record):
    """Two sides, compared over the sweep.

    baseline, challenger, verdict: As in [the result file](json.md#crossover).
    size, low, high: Where they break even, with its interval; `None` unless they cross.
    best_speedup: The challenger's, at any size.
    sentence: The verdict, as printed.
    """

    baseline: str
    challenger: str
    verdict: Literal["crosses", "always", "never", "unclear"]
    size: int | None
    low: int | None
    high: int | None
    best_speedup: float
    sentence: str


def record_of(kind: type[Kind], entry: Mapping[str, Any]) -> Kind:
    values: dict[str, Any] = {one.name: entry.get(one.name.rstrip("_")) for one in fields(kind)}
    values["_entry"] = entry
    return kind(**values)


def crossovers_in(own: Mapping[str, Any]) -> list[Crossover]:
    along_params = (one | {"size": one["value"]} for one in own["param_crossovers"])
    return [record_of(Crossover, one) for one in (*own["crossovers"], *along_params)]


def in_answers(kind: type[Kind], own: Mapping[str, Any], key: str) -> list[Kind]:
    """Each with the fields that name its series."""
    return [
        record_of(kind, {name: answer.get(name) for name in SERIES} | entry)
        for answer in own["answers"]
        for entry in answer[key]
    ]
