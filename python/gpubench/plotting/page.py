"""One self-contained HTML page."""

import base64
from collections.abc import Iterable
from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from matplotlib.figure import Figure

from gpubench.plotting.answers import add_answers, add_glossary
from gpubench.plotting.elements import Cell, add, add_table
from gpubench.plotting.figure import Group, draw_curves, groups_in
from gpubench.plotting.overview import draw_overview
from gpubench.plotting.roofline import draw_roofline
from gpubench.plotting.runs import Run, Series, Track, side_of
from gpubench.plotting.style import rendered
from gpubench.plotting.units import format_time

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
TIMERS = {"h2d": "upload", "d2h": "download"}
LEAD_MARKS = {"ahead": "+", "level": "="}
MARKS = (
    "* fastest, host to host; + beats the CPU; = about level; "
    "~ not known within 10%; ^ interpolated between recorded sizes"
)


def add_picture(parent: Element, figure: Figure | None, description: str) -> None:
    if figure:
        picture = base64.b64encode(rendered(figure, "svg")).decode()
        add(
            add(parent, "div", class_="wide"),
            "img",
            alt=description,
            src=f"data:image/svg+xml;base64,{picture}",
        )


def column_title(track: Track, series: Series) -> str:
    if not track.on_gpu:
        return track.variant
    parts = (track.variant, track.transfer, TIMERS.get(track.timer, track.timer))
    return series.hardware.marked(" ".join(filter(None, parts)))


def marks_at(series: Series, position: int) -> dict[Track, str]:
    """As the command's table has them: by the same leads as the advice."""
    times = {track: curve[position] for track, curve in series.curves.items() if position in curve}

    def fastest(tracks: Iterable[Track]) -> list[Track]:
        return sorted(tracks, key=times.__getitem__)[:1]

    marks = {}
    for pair in series.crossovers:
        leads = [one.lead for one in pair.speedups if one.position == position]
        for track in fastest(one for one in times if side_of(one) == pair.challenger != "cpu"):
            marks[track] = next((LEAD_MARKS.get(lead, "") for lead in leads), "")
    copying = {track: mark for track, mark in marks.items() if track.transfer}
    if winners := fastest(track for track, mark in copying.items() if mark == "+"):
        marks[winners[0]] = "*"
    elif series.crossovers:
        on_cpu = fastest(track for track in times if not track.on_gpu)
        marks |= dict.fromkeys(on_cpu, "=" if "=" in copying.values() else "*")
    return marks


def time_cell(series: Series, track: Track, position: int) -> Cell:
    seconds = series.curves[track].get(position)
    if seconds is None:
        return Cell("FAILED" if (track.variant, position) in series.failed else "")
    text = series.doubts[track, position] + format_time(seconds)
    mark = marks_at(series, position).get(track)
    return Cell(f"{text} {mark}", "level" if mark == "=" else "wins") if mark else Cell(text)


def add_series(parent: Element, group: Group) -> None:
    title = next(iter(group.values())).title
    add(parent, "h3", title)
    add_picture(parent, draw_curves([group]), f"Time and speed-up of {title}")
    for label, series in group.items():
        add(parent, "p", f"Median time for one call: {label}", class_="quiet")
        positions = sorted({position for curve in series.curves.values() for position in curve})
        add_table(
            parent,
            [
                series.along or series.unit or "size",
                *(column_title(track, series) for track in series.curves),
            ],
            (
                (f"{position:,}", [time_cell(series, track, position) for track in series.curves])
                for position in positions
            ),
        )
        add(parent, "p", MARKS, class_="quiet")


def page_of(runs: list[Run]) -> bytes:
    page = Element("html", lang="en")
    head = add(page, "head")
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": POLICY})
    add(head, "title", "gpubench: does the GPU pay?")
    add(head, "style", (files("gpubench.plotting") / "page.css").read_text())
    body = add(page, "body")
    add(body, "h1", "Does the GPU pay?")
    for run in runs:
        add_answers(body, run, len(runs) == 1)
    add_glossary(body, runs)
    add(body, "h2", "Plots and tables")
    for run in runs:
        add_picture(body, draw_overview([run]), "The sizes at which each side wins")
    add_picture(body, draw_roofline(runs), "Each workload under the hardware's ceilings")
    for group in groups_in(runs):
        add_series(body, group)
    return f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n".encode()
