"""A result file as plain data."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from gpubench.plotting.units import format_size

Curve = dict[int, float]  # seconds by size, or by the value of a parameter


class Track(NamedTuple):
    variant: str
    on_gpu: bool
    timer: str
    transfer: str | None


class Crossing(NamedTuple):
    size: float
    low: float
    high: float


class Lead(NamedTuple):
    """The sizes at which the challenger is ahead, and where the sides break even around them."""

    first: float
    last: float
    crossings: list[Crossing]


class Speedup(NamedTuple):
    position: float
    speedup: float
    low: float
    high: float
    lead: str


class Crossover(NamedTuple):
    baseline: str
    challenger: str
    verdict: str
    crossing: Crossing | None
    leads: list[Lead]
    speedups: list[Speedup]
    sentence: str
    reason: str
    level: tuple[float, float] | None  # where the sides run about level

    @property
    def outcome(self) -> str:
        if self.verdict in ("always", "never"):
            return self.verdict
        if not self.leads:
            return "no lead"
        spans = [f"{format_size(one.first)} to {format_size(one.last)}" for one in self.leads]
        if self.crossing:
            spans[-1] = f"from {format_size(self.leads[-1].first)}"
        return ("" if self.crossing else "only ") + " and ".join(spans)

    @property
    def best_speedup(self) -> float:
        return max(one.speedup for one in self.speedups)

    @property
    def sharp_crossing(self) -> Crossing | None:
        return None if self.level else self.crossing


class Work(NamedTuple):
    bytes: float
    flops: float


class Advice(NamedTuple):
    data: str
    use: str
    first: float
    last: float


class Answer(NamedTuple):
    headline: str
    lines: list[tuple[str, str, str]]  # a label, its text, and any code to paste
    advice: list[Advice]


class Hardware(NamedTuple):
    cpu: str
    gpu: str | None
    is_recorded: bool  # the GPU is another machine's, from --gpu-from

    def __str__(self) -> str:
        if self.is_recorded:
            return f"{self.cpu}; {self.gpu}, recorded on another machine"
        return f"{self.cpu}; {self.gpu or 'no GPU'}"

    def marked(self, label: str) -> str:
        """For a label of the GPU's figures."""
        return f"{label} (recorded)" if self.is_recorded else label


@dataclass
class Series:
    """One workload at one type and setting, from one file."""

    workload: str
    dtype: str
    title: str
    hardware: Hardware
    along: str = ""  # the parameter on the x axis; empty for the size
    unit: str = ""  # what a size counts, if the user has said
    curves: dict[Track, Curve] = field(default_factory=dict)
    busy: dict[str, Curve] = field(default_factory=dict)  # the GPU, by traced function
    work: dict[int, Work] = field(default_factory=dict)
    crossovers: list[Crossover] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    answer: Answer | None = None  # older files lack it
    doubts: dict[tuple[Track, int], str] = field(default_factory=dict)  # "~" or "^", as in a table
    failed: set[tuple[str, int]] = field(default_factory=set)  # variants and positions

    @property
    def axis(self) -> str:
        return self.along or self.unit or "elements"

    @property
    def one_side(self) -> str:
        """For one that has no crossover."""
        variants = dict.fromkeys(track.variant for track in self.curves)
        return f"only {', '.join(variants)} timed"

    def curve_of(self, side: str) -> Curve:
        """A variant's curve, or the fastest at each size for `cpu` and `gpu-...`."""
        fastest: Curve = {}
        for track, curve in self.curves.items():
            own = f"{track.variant}/{side_of(track).removeprefix('gpu-')}"
            if side in (side_of(track), own if track.on_gpu else track.variant):
                for size, seconds in curve.items():
                    fastest[size] = min(seconds, fastest.get(size, math.inf))
        return dict(sorted(fastest.items()))


@dataclass
class Run:
    name: str
    date: str
    moment: float | None  # seconds since 1970
    commit: str
    hardware: Hardware
    ceilings: dict[str, float]
    series: list[Series]
    notes: list[str]
    skipped: list[str]
    descriptions: dict[str, str]  # by workload


def side_of(track: Track) -> str:
    if not track.on_gpu:
        return "cpu"
    return f"gpu-{track.transfer}" if track.timer == "total" else f"gpu-{track.timer}"


def is_whole_call(track: Track) -> bool:
    return track.timer in ("total", "resident")
