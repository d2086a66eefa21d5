"""One self-contained HTML page. It is built as a tree, so that text from a file stays text."""

import base64
from collections.abc import Iterable
from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from matplotlib.figure import Figure

from plotting.figure import Group, draw_curves, groups_in
from plotting.overview import compared, draw_overview, title_of
from plotting.roofline import draw_roofline
from plotting.runs import Crossover, Run, Series, Track
from plotting.style import label_of, rendered
from plotting.units import format_time

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
TIMERS = {"h2d": "upload", "d2h": "download"}


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    child = SubElement(parent, tag, {key.rstrip("_"): value for key, value in attributes.items()})
    child.text = text
    return child


def add_table(parent: Element, heading: list[str], lines: Iterable[list[str]]) -> None:
    table = add(add(parent, "div", class_="wide"), "table")
    top = add(add(table, "thead"), "tr")
    for title in heading:
        add(top, "th", title, scope="col")
    body = add(table, "tbody")
    for label, *cells in lines:
        line = add(body, "tr")
        add(line, "th", label, scope="row")
        for cell in cells:
            add(line, "td", cell)


def add_picture(parent: Element, figure: Figure | None, description: str) -> None:
    if figure:
        picture = base64.b64encode(rendered(figure, "svg")).decode()
        add(
            add(parent, "div", class_="wide"),
            "img",
            alt=description,
            src=f"data:image/svg+xml;base64,{picture}",
        )


def outcome(pair: Crossover | None) -> str:
    return f"{pair.outcome}; {pair.speedup_text}" if pair else ""


def add_verdicts(parent: Element, run: Run) -> None:
    add(parent, "h3", str(run.hardware))
    add(parent, "p", f"{run.name}, {run.date}", class_="quiet")
    for note in run.notes:
        add(parent, "p", note, class_="warning")
    if run.skipped:
        skipped = add(parent, "details")
        add(skipped, "summary", f"{len(run.skipped)} points were skipped")
        for reason in run.skipped:
            add(skipped, "div", reason)
    found = compared(run)
    if not found:
        add(parent, "p", "This run compares no two sides.")
        return
    sides = list(dict.fromkeys(pair.challenger for series in found for pair in series.crossovers))
    lines = []
    for series in found:
        pairs = {pair.challenger: pair for pair in series.crossovers}
        lines.append([title_of(series), *(outcome(pairs.get(side)) for side in sides)])
    add_table(parent, ["Who wins", *(label_of(side, run.hardware) for side in sides)], lines)
    for series in found:
        details = add(parent, "details", **({"open": ""} if len(found) <= 3 else {}))
        add(details, "summary", f"Why: {title_of(series)}")
        items = add(details, "ul")
        for pair in series.crossovers:
            add(add(items, "li", pair.sentence), "div", pair.reason, class_="quiet")
        for sentence in series.remarks:
            add(items, "li", sentence)


def column_title(track: Track, series: Series) -> str:
    if not track.on_gpu:
        return track.variant
    parts = (track.variant, track.transfer, TIMERS.get(track.timer, track.timer))
    return series.hardware.marked(" ".join(filter(None, parts)))


def add_series(parent: Element, group: Group) -> None:
    title = next(iter(group.values())).title
    add(parent, "h3", title)
    add_picture(parent, draw_curves([group]), f"Time and speed-up of {title}")
    for label, series in group.items():
        add(parent, "p", f"Median time for one call: {label}", class_="quiet")
        curves = series.curves
        add_table(
            parent,
            [series.along or "size", *(column_title(track, series) for track in curves)],
            (
                [
                    f"{position:,}",
                    *(
                        format_time(one[position]) if position in one else ""
                        for one in curves.values()
                    ),
                ]
                for position in sorted(
                    {position for curve in curves.values() for position in curve}
                )
            ),
        )


def page_of(runs: list[Run]) -> bytes:
    page = Element("html", lang="en")
    head = add(page, "head")
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": POLICY})
    add(head, "title", "gpubench: does the GPU pay?")
    add(head, "style", (files("plotting") / "page.css").read_text())
    body = add(page, "body")
    add(body, "h1", "Does the GPU pay?")
    add(body, "h2", "Verdicts")
    for run in runs:
        add_verdicts(body, run)
    add(body, "h2", "Plots and tables")
    for run in runs:
        add_picture(body, draw_overview([run]), "The sizes at which each side wins")
    add_picture(body, draw_roofline(runs), "Each workload under the hardware's ceilings")
    for group in groups_in(runs):
        add_series(body, group)
    return f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n".encode()
