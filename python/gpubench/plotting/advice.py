"""The grid that leads the page: which side to use, by workload and size."""

import math
from xml.etree.ElementTree import Element

from gpubench.plotting.elements import Cell, add, add_table
from gpubench.plotting.overview import title_of
from gpubench.plotting.runs import Advice, Run
from gpubench.plotting.units import format_size

MOST_COLUMNS = 10
PLACES = {
    "ordinary": "data in ordinary memory",
    "resident": "data already on the GPU",
    "pinned": "data in pinned memory",
}
CELLS = {"cpu": Cell("CPU", "cpu"), "either": Cell("either", "level"), "gpu": Cell("GPU", "wins")}


def columns_for(run: Run, advice: list[Advice]) -> list[float]:
    """The sizes that were measured; or if those are many, the powers of ten among them."""
    first, last = min(one.first for one in advice), max(one.last for one in advice)
    measured = {size for one in run.series for curve in one.curves.values() for size in curve}
    sizes: list[float] = sorted(size for size in measured if first <= size <= last)
    powers = range(math.ceil(math.log10(first)), math.floor(math.log10(last)) + 1)
    return [10**power for power in powers] if len(sizes) > MOST_COLUMNS and powers[1:] else sizes


def cell_at(size: float, advice: list[Advice]) -> Cell:
    uses = [one.use for one in advice if one.first <= size <= one.last]
    return CELLS.get(uses[-1], Cell(uses[-1])) if uses else Cell("")


def add_advice(parent: Element, run: Run) -> None:
    """The first grid is open, and the others fold away if they would push the answers far down."""
    is_first = True
    for place, words in PLACES.items():
        rows = {
            title_of(series): own
            for series in run.series
            if series.answer and (own := [one for one in series.answer.advice if one.data == place])
        }
        if not rows:
            continue
        if place == "ordinary" and any(one.curve_of("gpu-staged") for one in run.series):
            words += ", with staged copies"
        sizes = columns_for(run, [one for own in rows.values() for one in own])
        details = add(parent, "details", **({"open": ""} if is_first or len(rows) <= 3 else {}))
        add(details, "summary", run.hardware.marked(f"What to use at each size, for {words}"))
        lines = ((title, [cell_at(size, own) for size in sizes]) for title, own in rows.items())
        add_table(details, ["", *map(format_size, sizes)], lines, "advice")
        is_first = False
