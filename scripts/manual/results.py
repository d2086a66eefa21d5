"""The shipped runs, and what their tables have in common."""

import json
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "results"
ROUTES = {
    "gpu-resident": "Already on the GPU",
    "gpu-pinned": "In pinned memory",
    "gpu-staged": "In ordinary memory, staged",
    "gpu-pageable": "In ordinary memory, plain `cudaMemcpy`",
}

Entry = dict[str, Any]


def output_of(*command: object) -> str:
    words = [str(part) for part in command]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr.strip())
    return done.stdout


@cache
def saved(name: str) -> Entry:
    run: Entry = json.loads((RESULTS / f"{name}.json").read_bytes())
    return run


def where(entries: Iterable[Entry], **fields: object) -> list[Entry]:
    return [entry for entry in entries if fields.items() <= entry.items()]


def last_speedup(crossover: Entry) -> float:
    return float(crossover["standings"][-1]["speedup"])


def table(heading: Iterable[str], lines: Iterable[Iterable[str]]) -> str:
    titles = list(heading)
    rows = [f"| {' | '.join(cells)} |\n" for cells in (titles, *lines)]
    return "".join([rows[0], "|---" * len(titles) + "|\n", *rows[1:]])
