#!/usr/bin/env python3
"""Time the built-in workloads beside NumPy, SciPy, PyTorch and CuPy, whichever are installed.

Each workload runs and saves its inputs, and then a race times the libraries on them. A ratio
above 1 means that gpubench is faster. Prints a Markdown table. Run scripts/set-up.sh first.
"""

import argparse
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np

# Ahead of this folder's own link to the package, which has no compiled module.
sys.path.insert(0, str(Path(__file__).parents[1] / "build" / "python"))
import gpubench
from gpubench.plotting.units import format_size, format_time
from peer_jobs import JOBS, Job

# Each peer's library and side.
PEERS = {
    "NumPy": ("numpy", "cpu"),
    "PyTorch-CPU": ("torch", "cpu"),
    "PyTorch": ("torch", "gpu"),
    "CuPy": ("cupy", "gpu"),
}


def installed() -> dict[str, ModuleType]:
    found = {}
    for name in ("numpy", "scipy", "torch", "cupy"):
        with suppress(ImportError):
            found[name] = import_module(name)
    return found


def seconds_in(result: gpubench.Result) -> dict[str, float]:
    """By variant: the whole call on the CPU, and on resident data on the GPU."""
    rows = (row for row in result.to_dict()["benchmarks"] if not row["transfer"])
    return {row["variant"]: row["real_time"] * 1e-9 for row in rows}


def function_for(job: Job, library: ModuleType, side: str) -> Callable[..., Any]:
    work = job.work(library)
    if library.__name__ == "torch" and side == "cpu" and not job.torch_dtype:
        return lambda *arrays: work(*map(library.from_numpy, arrays))
    return work


def variant_against(peer: str, job: Job) -> str:
    library, side = PEERS[peer]
    if side == "gpu":
        return job.on_gpu
    has_threads = library == "torch" or job.numpy_has_threads
    return "openmp-tuned" if has_threads else "serial"


def one_round(job: Job, libraries: dict[str, ModuleType]) -> dict[str, float]:
    rivals = ("torch",) if job.torch_dtype else libraries
    peers = {peer: (name, side) for peer, (name, side) in PEERS.items() if name in rivals}
    with TemporaryDirectory() as folder:
        ours = gpubench.run(
            job.workload,
            sizes=[job.size],
            dtype=job.dtype,
            params=job.params,
            variants=sorted({variant_against(peer, job) for peer in peers}),
            benchmark_filter="serial|openmp|resident",
            save_input=folder,
            no_refine=True,
            no_ceilings=True,
        )
        stem = f"{job.workload}-{job.dtype}"
        arrays = tuple(np.load(Path(folder, f"{stem}-{n}-{job.size}.npy")) for n in job.inputs)
    if torch := libraries.get("torch"):
        torch.backends.cuda.matmul.allow_tf32 = job.on_gpu == "cuda-tf32"
        if job.torch_dtype:
            arrays = tuple(torch.from_numpy(a).to(getattr(torch, job.torch_dtype)) for a in arrays)
    sides: dict[str, dict[str, Any]] = {"cpu": {}, "gpu": {}}
    for peer, (name, side) in peers.items():
        function = function_for(job, libraries[name], side)
        sides[side][peer] = (function, name) if side == "gpu" else function
    theirs = gpubench.race(
        lambda size: arrays or np.zeros(size, np.float32),
        sides["cpu"],
        sides["gpu"] or None,
        sizes=[job.size],
        check=False,  # as the libraries differ in their conventions
        quick=True,
        max_time=5,
        trace=False,
    )
    return seconds_in(ours) | seconds_in(theirs)


def table_rows(job: Job, rounds: int, libraries: dict[str, ModuleType]) -> list[str]:
    times = defaultdict(list)
    for _ in range(rounds):
        for name, seconds in one_round(job, libraries).items():
            times[name].append(seconds)
    case = f"`{job.workload}` {job.dtype} {format_size(job.size)}"
    lines = []
    for peer in PEERS:
        variant = variant_against(peer, job)
        if times[variant] and times[peer]:
            ours, theirs = statistics.median(times[variant]), statistics.median(times[peer])
            cells = (case, variant, format_time(ours), peer, format_time(theirs))
            lines.append(f"| {' | '.join(cells)} | {theirs / ours:.2f} |")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side (3)")
    parser.add_argument("--filter", default="", metavar="REGEX", help="of the workloads' names")
    arguments = parser.parse_args()
    try:
        jobs = [job for job in JOBS if re.search(arguments.filter, job.workload)]
    except re.error as error:
        parser.error(f"--filter is not a regular expression: {error}")
    if not jobs:
        parser.error(f"--filter matches none of {', '.join(job.workload for job in JOBS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    libraries = installed()
    probe = gpubench.run("fill", sizes=[1], benchmark_dry_run=True)
    machine = probe.to_dict()["gpubench"]["machine"]
    if torch := libraries.get("torch"):
        torch.set_num_threads(machine["threads"])
        torch.backends.cudnn.allow_tf32 = False
    gpu = machine["gpu"]["name"] if machine["gpu"] else "no GPU"
    versions = ", ".join(f"{name} {one.__version__}" for name, one in libraries.items())
    print(f"{machine['cpu']}, {machine['threads']} threads; {gpu}.")
    print(f"{versions}. Rounds: {arguments.rounds}.\n")
    print("| Case | Variant | Its time | Against | Its time | Ratio |\n" + "|---" * 6 + "|")
    for job in (job for job in jobs if torch or not job.torch_dtype):
        print(job.workload, file=sys.stderr, flush=True)
        print(*table_rows(job, arguments.rounds, libraries), sep="\n", flush=True)


if __name__ == "__main__":
    main()
