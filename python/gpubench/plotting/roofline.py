"""Each workload's arithmetic rate against its operations for each byte, under the ceilings."""

from typing import NamedTuple

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter

from gpubench.plotting.runs import Run, Series
from gpubench.plotting.style import DASHES, add_legend, use_log_axes

MARKERS = "osD^vP*X"


class Side(NamedTuple):
    name: str
    curve: str
    bandwidths: tuple[str, ...]
    peak: str  # the name of a ceiling, with a place for the type


CPU = Side("CPU, best variant", "cpu", ("host_read_all", "host_update_all"), "cpu_{}_all")
GPU = Side("GPU, kernels alone", "gpu-compute", ("gpu_read", "gpu_copy"), "gpu_{}")


def points_of(series: Series, side: Side) -> list[tuple[float, float]]:
    """At the largest size, or at every value of a parameter."""
    curve = series.curve_of(side.curve)
    points = [
        (work.flops / work.bytes, work.flops / curve[position])
        for position, work in sorted(series.work.items())
        if position in curve
    ]
    return points if series.along else points[-1:]


def bandwidth_of(run: Run, side: Side) -> float:
    return max(run.ceilings.get(key, 0) for key in side.bandwidths)


def sides_of(run: Run) -> list[Side]:
    return [
        side
        for side in (CPU, GPU)
        if bandwidth_of(run, side) and any(points_of(series, side) for series in run.series)
    ]


def draw_side(axes: Axes, run: Run, side: Side, titles: list[str]) -> None:
    drawn = [series for series in run.series if points_of(series, side)]
    for series in drawn:
        index = titles.index(series.title)
        axes.plot(
            *zip(*points_of(series, side), strict=True),
            MARKERS[index % len(MARKERS)],
            color=colormaps["tab10"](index % 10),
            label=series.title,
            zorder=3,
        )
    bandwidth = bandwidth_of(run, side)
    types = sorted({series.dtype for series in drawn})
    types += ["f64_tensor"] * ("f64" in types) + ["tf32"] * ("f32" in types)
    peaks = {one: peak for one in types if (peak := run.ceilings.get(side.peak.format(one)))}
    intensities = [x for series in drawn for x, _ in points_of(series, side)]
    left = min(*intensities, 0.1) / 2
    right = max(*intensities, *(peak / bandwidth for peak in peaks.values()), 1) * 3
    rate = EngFormatter(places=1)
    for index, (name, peak) in enumerate(peaks.items()):
        corner = min(max(peak / bandwidth, left), right)
        axes.plot(
            [left, corner, right],
            [min(left * bandwidth, peak), peak, peak],
            DASHES[index % len(DASHES)],
            color="black",
            linewidth=1,
            label=f"{name.replace('_', ' ')} peak, {rate(peak)}op/s",
        )
    use_log_axes(axes, "operations for each byte of memory traffic")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_major_formatter(EngFormatter(unit="op/s"))
    hardware = run.hardware
    name = hardware.cpu if side is CPU else hardware.marked(str(hardware.gpu))
    axes.set_title(f"{side.name}: memory at {rate(bandwidth)}B/s\n{name}")
    add_legend(axes, loc="lower right", fontsize="x-small", ncols=1 + len(drawn) // 9)


def draw_roofline(runs: list[Run]) -> Figure | None:
    """A row for each machine. None if no run has both ceilings and work that counts operations."""
    runs = [run for run in runs if sides_of(run)]
    if not runs:
        return None
    titles = list(dict.fromkeys(one.title for run in runs for one in run.series if one.work))
    columns = max(len(sides_of(run)) for run in runs)
    figure = Figure(figsize=(7 * columns, 5.4 * len(runs)), layout="constrained")
    figure.suptitle("Roofline at each workload's largest size; data in cache can lie above it")
    for row, run in enumerate(runs):
        for column, side in enumerate(sides_of(run)):
            draw_side(
                figure.add_subplot(len(runs), columns, row * columns + column + 1),
                run,
                side,
                titles,
            )
    return figure
