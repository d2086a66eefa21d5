"""The top of the page: what to do, who wins, and what the words mean."""

from xml.etree.ElementTree import Element

from gpubench.plotting.advice import add_advice
from gpubench.plotting.elements import Cell, add, add_definitions, add_table
from gpubench.plotting.overview import title_of
from gpubench.plotting.runs import Crossover, Run, Series
from gpubench.plotting.style import label_of
from gpubench.plotting.units import format_ratio

MOST_OPEN = 3
STYLES = {"crosses": "wins", "always": "wins", "never": "loses"}
WORDS = {
    "resident": "The data are already in the GPU's memory, and stay there.",
    "pageable": "Ordinary memory, as from malloc or NumPy, copied with a plain cudaMemcpy.",
    "staged": "The same memory, copied by all CPU threads through small pinned buffers.",
    "pinned": "Memory that the GPU can reach directly, from cudaMallocHost or pin_memory().",
    "overlap": "Pinned memory, copied in chunks while the GPU works on others.",
    "mapped": "Pinned memory that the GPU's code reads and writes with no copy.",
    "serial, openmp, openmp-tuned": "One CPU thread; all of them; the number that is fastest.",
    "upload, compute, download": "The parts of a GPU call. Launching and waiting come on top.",
    "total": "A whole call, from the host's memory back to the host's memory.",
    "wins, either": "A side wins where it is at least 1.25 times as fast. Else either will do.",
    "break-even": "The size at which the two sides take the same time.",
}


def outcome(pair: Crossover | None) -> Cell:
    if not pair:
        return Cell("")
    words = f"{pair.outcome}; at best {format_ratio(pair.best_speedup)}"
    return Cell(words, STYLES.get(pair.verdict, "level"))


def add_grid(parent: Element, run: Run, found: list[Series]) -> None:
    sides = list(dict.fromkeys(pair.challenger for series in found for pair in series.crossovers))
    lines = []
    for series in found:
        pairs = {pair.challenger: pair for pair in series.crossovers}
        cells = [outcome(pairs.get(side)) for side in sides]
        lines.append((title_of(series), cells if pairs else [Cell(series.one_side), *cells[1:]]))
    heading = ["Wins", *(label_of(side, run.hardware) for side in sides)]
    add_table(parent, heading, lines, "grid")
    key = add(
        parent,
        "p",
        "A GPU column is against the fastest CPU variant. A CPU column is against one thread, "
        "or in a race against the first function: ",
        class_="quiet",
    )
    for style, meaning in (
        ("wins", "wins"),
        ("level", "either will do, or a lead is lost again"),
        ("loses", "loses"),
    ):
        add(key, "span", meaning, class_=f"key {style}")


def add_answer(parent: Element, series: Series, is_open: bool) -> None:
    details = add(parent, "details", **({"open": ""} if is_open else {}))
    add(details, "summary", series.answer.headline if series.answer else title_of(series))
    if series.answer:
        add_definitions(details, series.answer.lines)
    if not series.crossovers:
        return
    if series.answer:
        details = add(details, "details")
        add(details, "summary", "Every verdict", class_="quiet")
    items = add(details, "ul")
    for pair in series.crossovers:
        add(add(items, "li", pair.sentence), "div", pair.reason, class_="quiet")
    for sentence in series.remarks:
        add(items, "li", sentence)


def add_answers(parent: Element, run: Run, is_alone: bool) -> None:
    heading = "h2" if is_alone else "h3"
    if not is_alone:
        add(parent, "h2", run.name)
    add(parent, "p", f"{run.hardware}. From {run.name}, {run.date}.", class_="quiet source")
    add_advice(parent, run)
    add(parent, heading, "Answers")
    for series in run.series:
        add_answer(parent, series, len(run.series) <= MOST_OPEN)
    if any(series.crossovers for series in run.series):
        add(parent, heading, "From what size each side wins")
        add_grid(parent, run, run.series)
    for note in run.notes:
        add(parent, "p", note, class_="warning")
    if run.skipped:
        skipped = add(parent, "details")
        add(skipped, "summary", f"{len(run.skipped)} points were skipped")
        for reason in run.skipped:
            add(skipped, "div", reason)


def add_glossary(parent: Element, runs: list[Run]) -> None:
    add(parent, "h2", "What the words mean")
    add_definitions(parent, WORDS.items())
    workloads = {
        series.workload: run.descriptions[series.workload]
        for run in runs
        for series in run.series
        if series.workload in run.descriptions
    }
    add_definitions(parent, workloads.items())
