"""Every workload's crossovers in one picture: a bar where the GPU, or OpenMP, wins."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gpubench.plotting.runs import Crossover, Run, Series
from gpubench.plotting.style import GRID, colour_of, label_of, use_log_ticks

ROW_INCHES = 0.56


def compared(run: Run) -> list[Series]:
    return [series for series in run.series if series.crossovers]


def draw_pair(axes: Axes, pair: Crossover, height: float) -> None:
    colour = colour_of(pair.challenger)
    first, last = pair.speedups[0].position, pair.speedups[-1].position
    axes.plot([first, last], [height, height], "|-", color="#c8c8c8", linewidth=0.8, markersize=3)
    for lead in pair.leads:
        span = [
            lead.begins.size if lead.begins else lead.first,
            lead.ends.size if lead.ends else lead.last,
        ]
        axes.plot(
            span, [height] * 2, "s-", color=colour, linewidth=5, markersize=4, solid_capstyle="butt"
        )
        for crossing in filter(None, (lead.begins, lead.ends)):
            axes.plot(
                [crossing.low, crossing.high],
                [height] * 2,
                "|-",
                color="black",
                linewidth=0.8,
                markersize=4,
            )
    axes.annotate(
        pair.speedup_text.removeprefix("at best ") if pair.leads else pair.verdict,
        (last, height),
        xytext=(6, 0),
        textcoords="offset points",
        va="center",
        fontsize="x-small",
        color="black" if pair.leads else "#707070",
    )


def draw_run(axes: Axes, run: Run, titles: list[str]) -> None:
    sides = list(dict.fromkeys(pair.challenger for one in compared(run) for pair in one.crossovers))
    for series in compared(run):
        row = titles.index(title_of(series))
        for pair in series.crossovers:
            draw_pair(
                axes, pair, row + 0.84 * ((sides.index(pair.challenger) + 0.5) / len(sides) - 0.5)
            )
    for row in range(0, len(titles), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f6f6f6", linewidth=0, zorder=0)
    along = dict.fromkeys(series.along or "elements" for series in compared(run))
    axes.set(xscale="log", xlabel=", or ".join(along), ylim=(len(titles) - 0.5, -0.5))
    axes.set_xlim(right=axes.get_xlim()[1] * 2)
    axes.set_yticks(range(len(titles)), titles)
    axes.tick_params(axis="y", length=0)
    axes.grid(visible=True, axis="x", color=GRID)
    use_log_ticks(axes.xaxis)
    keys = [
        Line2D([], [], color=colour_of(side), linewidth=5, label=label_of(side, run.hardware))
        for side in sides
    ]
    axes.legend(
        handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, fontsize="small"
    )
    axes.set_title(str(run.hardware), pad=14 + 14 * ((len(sides) + 3) // 4))


def title_of(series: Series) -> str:
    return f"{series.title}\n(by {series.along})" if series.along else series.title


def draw_overview(runs: list[Run]) -> Figure | None:
    """A column for each machine. None if nothing is compared."""
    runs = [run for run in runs if compared(run)]
    titles = list(dict.fromkeys(title_of(series) for run in runs for series in compared(run)))
    if not titles:
        return None
    figure = Figure(
        figsize=(1.5 + 8.5 * len(runs), 1.9 + ROW_INCHES * len(titles)), layout="constrained"
    )
    figure.suptitle(
        "Where each side wins, and its best speed-up; whiskers give the crossover's interval"
    )
    for axes, run in zip(
        figure.subplots(1, len(runs), sharey=True, squeeze=False)[0], runs, strict=True
    ):
        draw_run(axes, run, titles)
    return figure
