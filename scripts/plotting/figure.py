"""Laying the panels out, and writing the picture."""

import os
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from plotting.panels import draw_speedups, draw_split, draw_times, phases_of
from plotting.runs import Series

PANEL_INCHES = (5.2, 4.5)
DOTS_PER_INCH = 110

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a $ in a name is only a $
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "axes.axisbelow": True,
        "legend.edgecolor": "none",
    }
)


def panel_count(series: Series) -> int:
    return 1 + bool(series.crossovers) + bool(phases_of(series))


def draw(all_series: list[Series]) -> Figure:
    """A row of panels for each series."""
    columns = max(panel_count(series) for series in all_series)
    width, height = PANEL_INCHES
    figure = Figure(
        figsize=(width * max(columns, 1.5), height * len(all_series)), layout="constrained"
    )
    grid = figure.add_gridspec(len(all_series), 1)
    for index, series in enumerate(all_series):
        row = figure.add_subfigure(grid[index])
        row.suptitle(f"{series.title}\n{series.hardware}", fontsize="large")
        count = panel_count(series)
        panels = [row.add_subplot(1, count, place + 1) for place in range(count)]
        draw_times(panels[0], series)
        if series.crossovers:
            draw_speedups(panels[1], series)
        if phases := phases_of(series):
            draw_split(panels[-1], series.along, *phases)
    return figure


def save(figure: Figure, path: Path) -> None:
    """The picture appears whole or not at all."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=DOTS_PER_INCH)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
