"""The tables of the README and of docs/figures.md."""

import re
import statistics
from collections import defaultdict

from gpubench.plotting.units import format_ratio, format_size
from manual.folklore import at_largest_size
from manual.results import RESULTS, ROUTES, Entry, last_speedup, saved, table, where


def hardware() -> str:
    runs_by_setup = defaultdict(list)
    for name in sorted(path.stem for path in RESULTS.glob("*.json")):
        run = saved(name)
        machine = run["gpubench"]["machine"]
        gpu = f"{machine['gpu']['name']}, driver {machine['driver']['version']}"
        cpu = f"{machine['cpu']}, {machine['threads']} threads"
        built = "{compiler}, CUDA {cuda_runtime}".format_map(machine["libraries"])
        runs_by_setup[gpu, cpu, built, run["context"]["date"][:10]].append(f"`{name}`")
    lines = ([*setup, ", ".join(runs)] for setup, runs in sorted(runs_by_setup.items()))
    return table(["GPU", "CPU", "Built with", "Date", "Runs"], lines)


def wins() -> str:
    lines = []
    for challenger, label in ROUTES.items():
        races = where(saved("plain")["gpubench"]["crossovers"], challenger=challenger)
        if not races:
            continue
        sizes = [one["ranges"][-1]["from"] for one in where(races, verdict="crosses")]
        count = sum(one["verdict"] in ("crosses", "always") for one in races)
        span = " to ".join(map(format_size, sorted({min(sizes), max(sizes)}))) if sizes else ""
        median = format_ratio(statistics.median(map(last_speedup, races)))
        lines.append([label, f"{count} of {len(races)}", span, median])
    return table(["Data", "The GPU wins in", "From", "Median speed-up, at the largest size"], lines)


def crossover_cell(crossover: Entry) -> str:
    outcome = crossover["verdict"]
    if outcome == "crosses":
        outcome = format_size(crossover["ranges"][-1]["from"])
    elif outcome == "unclear":
        outcome = "lost" if crossover["leads"] else "level"
    return f"{outcome}; {format_ratio(last_speedup(crossover))}"


def crossovers() -> str:
    series: dict[str, dict[str, Entry]] = defaultdict(dict)
    for one in saved("plain")["gpubench"]["crossovers"]:
        series[f"`{one['workload']}` {one['dtype']}"][one["challenger"]] = one
    routes = [route for route in ROUTES if all(route in races for races in series.values())]
    return table(
        ["Workload", "Up to", "`openmp`", *(f"GPU, {side[4:]}" for side in routes)],
        (
            [
                name,
                format_size(races["openmp"]["standings"][-1]["size"]),
                *(crossover_cell(races[side]) for side in ("openmp", *routes)),
            ]
            for name, races in series.items()
        ),
    )


def shares() -> str:
    def best(rows: list[Entry]) -> str:
        share = min(rows, key=lambda row: row["real_time"])["share_of_limit"]
        return "" if share is None else f"{share:.0%}"

    rows = saved("plain")["benchmarks"]
    lines = []
    for workload in dict.fromkeys(row["workload"] for row in rows):
        own = at_largest_size(where(rows, workload=workload))
        sides = where(own, target="cpu"), where(own, timer="compute")
        lines.append([f"`{workload}`", *map(best, sides)])
    return table(["Workload", "Best CPU variant", "GPU kernels"], lines)


def ceilings() -> str:
    found = saved("machine")["gpubench"]["ceilings"]

    def text(key: str) -> str:
        if not key:
            return ""
        value, unit = found[key]["value"], found[key]["unit"]
        if unit == "ns":
            return f"{value / 1e3:.2g} \N{MICRO SIGN}s"
        return f"{value / 1e12:.3g} T{unit}" if value >= 1e12 else f"{value / 1e9:.3g} G{unit}"

    parts = {
        "Starting work and waiting for it": ("", "fork_join", "launch"),
        "Memory, read": ("host_read_one", "host_read_all", "gpu_read"),
        "Memory, read plus write": ("host_update_one", "host_update_all", "gpu_copy"),
        "Memory latency": ("host_latency", "", "gpu_latency"),
        **{
            dtype: (f"cpu_{dtype}_one", f"cpu_{dtype}_all", f"gpu_{dtype}")
            for dtype in ("f32", "f64", "i32", "i64")
        },
        "f64 on tensor cores": ("", "", "gpu_f64_tensor"),
        "TF32 on tensor cores": ("", "", "gpu_tf32"),
        "bf16 on AMX, and on tensor cores": ("cpu_bf16_one", "cpu_bf16_all", "gpu_bf16"),
    }
    copies = (
        [mode.title(), text(f"upload_{mode}"), text(f"download_{mode}")]
        for mode in ("pinned", "staged", "pageable")
        if f"upload_{mode}" in found
    )
    lines = ([label, *map(text, keys)] for label, keys in parts.items())
    return "\n".join(
        (
            table(["Ceiling", "CPU, one thread", "CPU, all", "GPU"], lines),
            table(["Copies of 256 MiB", "Upload", "Download"], copies),
        )
    )


def prediction() -> str:
    text = (RESULTS / "prediction-error.md").read_text()
    sources = re.findall(
        r"; (NVIDIA .*?)\. From \S+?(, and the published.*)?\.$", text, re.MULTILINE
    )
    errors = re.findall(r"^\| All regular workloads \| (.*) \|$", text, re.MULTILINE)
    return table(
        ["GPU", "Going by", "Within 25%", "Median error", "Worst"],
        (
            [gpu, "published figures" if is_published else "measured ceilings", error]
            for (gpu, is_published), error in zip(sources, errors, strict=True)
        ),
    )


TABLES = (hardware, wins, crossovers, shares, ceilings, prediction)
