#!/usr/bin/env python3
"""Set `gpubench predict` against the host-to-host GPU times of a saved run.

Each point is predicted from its bytes in, bytes out, FLOPs and type alone, with that run's
ceilings. Prints Markdown, with every miss.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gpubench.plotting.reading import FileError, load
from gpubench.plotting.units import format_size, format_time

TOLERANCE = 0.25
IRREGULAR = ("chase", "lu")  # each step waits for the last, which no count of bytes or FLOPs shows


class Point(NamedTuple):
    workload: str
    size: int
    transfer: str
    measured: float
    predicted: float

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1


def escaped(text: object) -> str:
    return re.sub(r"[^A-Za-z0-9 .,;()-]", lambda found: f"&#{ord(found[0])};", str(text))


def predict(command: list[str], row: dict[str, Any]) -> Point:
    work = row["work"]
    command = [*command, f"--dtype={row['dtype']}", "--json=-"]
    command += [f"--bytes-in={work['input_bytes']:.0f}", f"--bytes-out={work['output_bytes']:.0f}"]
    done = subprocess.run(
        [*command, f"--flops={work['flops']}"], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(done.stderr.strip())
    time = json.loads(done.stdout)["gpu"][row["transfer"]]["time"]
    return Point(
        escaped(row["workload"]), row["size"], row["transfer"], row["real_time"] * 1e-9, time * 1e-9
    )


def without_measurements(run: dict[str, Any]) -> dict[str, Any]:
    """Each prediction reads the file, and needs only its machine and ceilings."""
    emptied: dict[str, list[object]] = {
        key: [] for key, value in run["gpubench"].items() if isinstance(value, list)
    }
    return run | {"benchmarks": [], "gpubench": run["gpubench"] | emptied}


def line(name: str, points: list[Point]) -> str:
    hits = sum(abs(point.error) <= TOLERANCE for point in points)
    typical = statistics.median(abs(point.error) for point in points)
    worst = max((point.error for point in points), key=abs)
    share = f"{hits} of {len(points)}, {hits / len(points):.0%}"
    return f"| {name} | {share} | {typical:.0%} | {worst:+.0%} |"


def report(points: list[Point]) -> None:
    groups: dict[str, list[Point]] = defaultdict(list)
    for point in points:
        if point.workload not in IRREGULAR:
            groups["All regular workloads"].append(point)
            groups[f"Those, {point.transfer}"].append(point)
    for point in points:
        groups[point.workload + " (irregular)" * (point.workload in IRREGULAR)].append(point)
    print(f"| Points | Within {TOLERANCE:.0%} | Median error | Worst |\n|---|---|---|---|")
    for name, group in groups.items():
        print(line(name, group))
    print("\n| Miss | Size | Copies | Measured | Predicted | Error |\n|---|---|---|---|---|---|")
    for point in points:
        if abs(point.error) > TOLERANCE:
            times = f"{format_time(point.measured)} | {format_time(point.predicted)}"
            where = f"{point.workload} | {format_size(point.size)} | {point.transfer}"
            print(f"| {where} | {times} | {point.error:+.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE", help="a run on a GPU")
    built = Path(__file__).parent.parent / "build" / "gpubench"
    parser.add_argument("--gpubench", type=Path, default=built, help="the program")
    parser.add_argument("--gpu", metavar="NAME", help="go by this card's published figures instead")
    arguments = parser.parse_args()
    if not arguments.gpubench.is_file():
        parser.error(f"there is no program at {arguments.gpubench}; build it, or give --gpubench")
    try:
        hardware = load(arguments.file).hardware
    except FileError as error:
        parser.error(str(error))
    run = json.loads(arguments.file.read_bytes())
    rows = [
        row
        for row in run["benchmarks"]
        if (row["variant"], row["timer"], row["run_type"]) == ("cuda", "total", "iteration")
        and row["transfer"] in ("pinned", "pageable", "staged")
    ]
    if not rows:
        parser.error(f"'{arguments.file}' has no host-to-host times of a GPU")
    command = [str(arguments.gpubench.resolve()), "predict"]
    source = arguments.file.name
    if arguments.gpu:
        command.append(f"--gpu={arguments.gpu}")
        source += f", and the published figures of {arguments.gpu}"
    print(f"{escaped(hardware)}. From {escaped(source)}.\n")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        ceilings = Path(folder) / "ceilings.json"
        ceilings.write_text(json.dumps(without_measurements(run)))
        report(list(pool.map(partial(predict, [*command, f"--from={ceilings}"]), rows)))


if __name__ == "__main__":
    main()
