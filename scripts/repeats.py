#!/usr/bin/env python3
"""Runs one workload five times, and prints each run's advice as a table. Needs a GPU."""

import argparse
import json
import time

from gpubench.plotting.units import format_size
from manual.results import ROOT, Entry, output_of, where

RUNS = 5
PLACES = ("resident", "ordinary", "pinned")


def in_words(advice: list[Entry]) -> str:
    return ", ".join(f"`{one['use']}` to {format_size(one['to'])}" for one in advice)


def are_opposite(first: Entry, second: Entry) -> bool:
    overlap = max(first["from"], second["from"]) < min(first["to"], second["to"])
    uses = {first["use"], second["use"]}
    return bool(overlap and first["data"] == second["data"] and uses == {"cpu", "gpu"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", nargs="?", default="histc")
    command = (ROOT / "build" / "gpubench", f"--filter=^{parser.parse_args().workload}$")
    print(
        "| Took | Already on the GPU | In ordinary memory | In pinned memory |\n|--:|---|---|---|"
    )
    every: list[Entry] = []
    for _ in range(RUNS):
        start = time.perf_counter()
        output = output_of(*command, "--require-gpu", "--json=-")
        seconds = time.perf_counter() - start
        advice = json.loads(output)["gpubench"]["answers"][0]["advice"]
        cells = (in_words(where(advice, data=place)) for place in PLACES)
        print(f"| {seconds:.1f} s | {' | '.join(cells)} |", flush=True)
        every += advice
    disagree = any(are_opposite(first, second) for first in every for second in every)
    print(
        f"\nAt {'some' if disagree else 'no'} size does one run advise the CPU and another the GPU."
    )


if __name__ == "__main__":
    main()
