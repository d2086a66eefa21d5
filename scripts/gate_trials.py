#!/usr/bin/env python3
"""Measure how often `gpubench compare` gives a false alarm, and how often it catches a slowdown.

Each trial follows the recipe of docs/ci.md. On the NEW side, `intensity` really does a quarter more
multiply-adds. Its kernels are judged one at a time; with none of them, the code is unchanged.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

JOB = ["--quick", "--filter=^(fill|histc|intensity)$", "--sizes=1e4,1e5,1e6"]
OPS = {"old": 512, "new": 640}
# Every variant of the job, with the timer that shows its slowdown.
KERNELS = {"serial": "total", "openmp": "total", "openmp-tuned": "total", "cuda": "compute"}

Outcome = dict[str, Any]  # of compare --json


def output_of(gpubench: Path, *arguments: object) -> str:
    command = [str(gpubench), *map(str, arguments), "--json=-"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr.strip())
    return done.stdout


def record(gpubench: Path, job: list[str], least_rounds: int, seconds: float, trial: Path) -> None:
    """The trial's folder appears only when it is whole."""
    draft = trial.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    deadline = time.monotonic() + seconds
    rounds = 0
    while rounds < least_rounds or time.monotonic() < deadline:
        rounds += 1
        for side, ops in OPS.items():
            text = output_of(gpubench, *job, f"--param=ops={ops}")
            (draft / side).mkdir(parents=True, exist_ok=True)
            # Without the setting, the two sides' names match.
            (draft / side / f"{rounds}.json").write_text(text.replace(f"/ops:{ops}", ""))
    draft.rename(trial)


def judge(gpubench: Path, trial: Path, slowed: str | None) -> Outcome:
    others = "|".join(kernel for kernel in KERNELS if kernel != slowed)
    ignored = f"--ignore=^intensity/f32/({others})/"
    outcome: Outcome = json.loads(
        output_of(gpubench, "compare", *(trial / side for side in OPS), ignored)
    )
    return outcome


def line_for(outcomes: list[Outcome], slowed: str | None) -> str:
    rows = [row for outcome in outcomes for row in outcome["rows"]]
    unclear = sum(row["verdict"] == "unclear" for row in rows) / len(rows)
    if slowed is None:
        case, change = "Unchanged: false alarms", ""
        count = sum(not outcome["passed"] for outcome in outcomes)
    else:
        stem = f"intensity/f32/{slowed}/"
        largest = [
            row["ratio"] for row in rows if row["name"] == f"{stem}1000000/{KERNELS[slowed]}"
        ]
        if not largest:
            return ""
        case, change = f"`{slowed}` slowed: caught", f"{statistics.median(largest) - 1:+.0%}"
        count = sum(
            any(
                row["verdict"] == "slower" and row["name"].startswith(stem)
                for row in outcome["rows"]
            )
            for outcome in outcomes
        )
    size = len(rows) // len(outcomes)
    return f"| {case} | {count} of {len(outcomes)} | {change} | {size} | {unclear:.0%} |\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs; a second call goes on from them")
    parser.add_argument("--gpubench", type=Path, default=Path("build/gpubench"))
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=16, help="the fewest runs a side in a trial")
    parser.add_argument("--seconds", type=float, default=30, help="the least time for a trial")
    parser.add_argument("--variants", help="as for gpubench; by default its usual ones")
    parser.add_argument("--at-once", type=int, default=1, help="trials that run side by side")
    arguments = parser.parse_args()
    if min(arguments.trials, arguments.rounds, arguments.at_once) < 1:
        parser.error("--trials, --rounds and --at-once must be at least 1")
    gpubench = arguments.gpubench.absolute()
    if not gpubench.is_file():
        parser.error(f"there is no program '{arguments.gpubench}'; build it, or give --gpubench")
    trials = [arguments.folder / f"{index:02}" for index in range(arguments.trials)]
    job = [*JOB, f"--variants={arguments.variants}"] if arguments.variants else JOB
    record_trial = partial(record, gpubench, job, arguments.rounds, arguments.seconds)
    with ThreadPoolExecutor(arguments.at_once) as pool:
        list(pool.map(record_trial, [trial for trial in trials if not trial.exists()]))
    rounds = [len(list((trial / "old").iterdir())) for trial in trials]
    print(f"{min(rounds)} to {max(rounds)} rounds in each trial.\n")
    print("| Case | Trials | Median change at 1e6 | Rows | Unclear |\n|---|---|---|---|---|")
    for slowed in (None, *KERNELS):
        print(line_for([judge(gpubench, trial, slowed) for trial in trials], slowed), end="")


if __name__ == "__main__":
    main()
