"""Reading result files into series of curves."""

import json
import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

NEWEST_FORMAT = 1

Curve = dict[int, float]  # seconds by size, or by the value of a parameter


class FileError(Exception):
    """One line: the file, and what is wrong with it."""


class Track(NamedTuple):
    variant: str
    on_gpu: bool
    timer: str
    transfer: str | None


class Crossover(NamedTuple):
    baseline: str
    challenger: str
    size: float | None


@dataclass
class Series:
    """One workload at one type and setting, from one file."""

    title: str
    hardware: str
    along: str = ""  # the parameter on the x axis; empty for the size
    curves: dict[Track, Curve] = field(default_factory=dict)
    crossovers: list[Crossover] = field(default_factory=list)

    def curve_of(self, side: str) -> Curve:
        """A variant's curve, or the fastest at each size for `cpu` and `gpu-...`."""
        fastest: Curve = {}
        for track, curve in self.curves.items():
            if side in (side_of(track), track.variant if not track.on_gpu else None):
                for size, seconds in curve.items():
                    fastest[size] = min(seconds, fastest.get(size, math.inf))
        return dict(sorted(fastest.items()))


def side_of(track: Track) -> str | None:
    if not track.on_gpu:
        return "cpu"
    if track.timer == "total":
        return f"gpu-{track.transfer}"
    return "gpu-resident" if track.timer == "resident" else None


def load(path: Path) -> list[Series]:
    try:
        # From bytes, the parser recognises a byte-order mark, and UTF-16 as PowerShell saves it.
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise FileError(f"cannot read '{path}': {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise FileError(f"'{path}' is not complete JSON: {error}") from error
    if not isinstance(document, dict) or "gpubench" not in document:
        raise FileError(f"'{path}' is not a gpubench result; write one with gpubench --json=FILE")
    try:
        if positive(document["gpubench"], "format") > NEWEST_FORMAT:
            raise FileError(f"'{path}' has a newer format; use the plot.py that came with it")
        found = series_in(document)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise FileError(f"'{path}' has a missing or bad field: {error}") from error
    if not found:
        raise FileError(f"'{path}' holds no measured points")
    return found


def positive(entry: dict[str, Any], key: str) -> float:
    value = entry[key]
    if not isinstance(value, int | float) or not 0 < value < math.inf:
        raise ValueError(f"'{key}' is {value!r}")
    return value


def title_of(row: dict[str, Any], along: str) -> str:
    left_out = ("transfer", along)
    settings = [part for part in row["run_name"].split("/")[5:] if part.split(":")[0] not in left_out]
    if along:
        settings.insert(0, f"size {row['size']}")
    return ", ".join([f"{row['workload']} {row['dtype']}", *settings]).replace(":", "=")


def hardware_of(machine: dict[str, Any]) -> str:
    gpu = machine["gpu"]["name"] if machine["gpu"] else "no GPU"
    threads = f"{machine['threads']} thread{'' if machine['threads'] == 1 else 's'}"
    return f"{machine['cpu']}, {threads}; {gpu}"


def longest_axes(rows: list[dict[str, Any]]) -> dict[tuple[str, str], str]:
    """By workload and type, the whole-number parameter with the most values, or "" for the size."""
    values: dict[tuple[str, str], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        axes = values[row["workload"], row["dtype"]]
        for key, value in [*row["params"].items(), ("", row["size"])]:
            if isinstance(value, int):
                axes[key].add(value)
    longest = {}
    for family, axes in values.items():
        name, found = max(axes.items(), key=lambda axis: len(axis[1]))
        longest[family] = name if len(found) > 1 else ""
    return longest


def series_in(document: dict[str, Any]) -> list[Series]:
    own = document["gpubench"]
    hardware = hardware_of(own["machine"])
    axes = longest_axes(document["benchmarks"])
    found: dict[str, Series] = {}
    times: dict[tuple[str, Track, int], list[float]] = defaultdict(list)

    def key_of(entry: dict[str, Any], along: str) -> str:
        params = {key: value for key, value in entry["params"].items() if key != along}
        place = [along, entry["size"]] if along else []
        return json.dumps([entry["workload"], entry["dtype"], params, place], sort_keys=True)

    for row in document["benchmarks"]:
        if row["run_type"] not in ("iteration", "aggregate"):
            raise ValueError(f"'run_type' is {row['run_type']!r}")
        # The median of repetitions, added to them, leaves their median as it is.
        if row["run_type"] == "iteration" or row["aggregate_name"] == "median":
            along = axes[row["workload"], row["dtype"]]
            key = key_of(row, along)
            found.setdefault(key, Series(title_of(row, along), hardware, along))
            track = Track(
                str(row["variant"]), row["target"] == "gpu", row["timer"], row["transfer"]
            )
            position = positive(row["params"], along) if along else positive(row, "size")
            times[key, track, int(position)].append(positive(row, "real_time"))
    for (key, track, position), values in sorted(times.items(), key=lambda item: item[0][2]):
        found[key].curves.setdefault(track, {})[position] = statistics.median(values) * 1e-9
    for entry in [*own["crossovers"], *own.get("param_crossovers", [])]:
        along = entry.get("param", "")
        field_name = "value" if along else "size"
        at = None if entry[field_name] is None else positive(entry, field_name)
        if series := found.get(key_of(entry, along)):
            series.crossovers.append(Crossover(str(entry["baseline"]), str(entry["challenger"]), at))
    return list(found.values())
