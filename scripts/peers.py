#!/usr/bin/env python3
"""Time gpubench beside PyTorch, CuPy, NumPy, SciPy, Numba and CUB, whichever are installed.

BLAS, LAPACK and FFTW are also called directly. Both sides get the same inputs and take turns,
round after round. A ratio above 1 means that gpubench is faster. Prints a Markdown table.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from gpubench.plotting.units import format_time
from peerbench import handwritten, library_backed, sorted_and_sparse, tuned
from peerbench.libraries import Libraries
from peerbench.pairs import Contest, Pair
from peerbench.program import Program

CONTESTS = [
    *tuned.CONTESTS,
    *library_backed.CONTESTS,
    *handwritten.CONTESTS,
    *sorted_and_sparse.CONTESTS,
]


def parse_arguments() -> argparse.Namespace:
    names = ", ".join(contest.__name__ for contest in CONTESTS)
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).parent.parent / "build" / "gpubench"
    parser.add_argument("--gpubench", type=Path, default=built, help="the program to time")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side (3)")
    parser.add_argument("--filter", default="", metavar="REGEX", help=f"among {names}")
    arguments = parser.parse_args()
    try:
        pattern = re.compile(arguments.filter)
    except re.error as error:
        parser.error(f"--filter is not a regular expression: {error}")
    arguments.contests = [contest for contest in CONTESTS if pattern.search(contest.__name__)]
    if not arguments.contests:
        parser.error(f"--filter matches none of {names}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not arguments.gpubench.is_file():
        parser.error(f"there is no program at {arguments.gpubench}; build it, or give --gpubench")
    return arguments


def table_row(rounds: list[Pair]) -> str:
    times = [(pair.ours, pair.theirs) for pair in rounds if pair.ours and pair.theirs]
    ratios = [theirs / ours for ours, theirs in times]
    ratio, first = statistics.median(ratios), rounds[0]
    ours, theirs = (format_time(statistics.median(side)) for side in zip(*times, strict=True))
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}" if len(ratios) > 1 else ""
    return f"| {first.case} | {ours} | {first.rival} | {theirs} | {ratio:.3f} | {spread} |"


def table_rows(contest: Contest, rounds: int, program: Program, peers: Libraries) -> list[str]:
    pairs: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for index in range(rounds):
        print(f"{contest.__name__}, round {index + 1}", file=sys.stderr, flush=True)
        for pair in contest(program, peers, peers.has_gpu):
            if pair.ours and pair.theirs:
                pairs[pair.case, pair.rival].append(pair)
    return [table_row(turns) for turns in pairs.values()]


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        program = Program(arguments.gpubench.resolve(), Path(folder))
        probe = program.call("--filter=^fill$", "--sizes=1", "--benchmark_dry_run")
        machine = probe.document["gpubench"]["machine"]
        peers = Libraries(machine["gpu"] is not None, machine["threads"], Path(folder))
        gpu = machine["gpu"]["name"] if peers.has_gpu else "no GPU"
        method = "One round" if arguments.rounds == 1 else f"Medians of {arguments.rounds} rounds"
        print(f"{machine['cpu']}, {machine['threads']} threads; {gpu}.")
        print(f"{peers.versions()}. {method}.\n")
        print("| Case | gpubench | Against | Its time | Ratio | Over the rounds |")
        print("|---|---|---|---|---|---|")
        for contest in arguments.contests:
            for row in table_rows(contest, arguments.rounds, program, peers):
                print(row, flush=True)


if __name__ == "__main__":
    main()
