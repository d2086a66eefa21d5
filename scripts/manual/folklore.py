"""The tables of the common beliefs in docs/figures.md."""

from gpubench.plotting.units import format_ratio, format_size, format_time
from manual.results import Entry, saved, table, where

COPYING = ("pinned", "overlap", "staged", "pageable")


def at_largest_size(rows: list[Entry]) -> list[Entry]:
    return where(rows, size=max(row["size"] for row in rows))


def seconds(rows: list[Entry], **fields: object) -> float:
    """Of the fastest row that has these fields."""
    return float(min(row["real_time"] for row in where(rows, **fields))) * 1e-9


def against_cpu(rows: list[Entry], **fields: object) -> str:
    gpu, cpu = seconds(rows, target="gpu", **fields), seconds(rows, target="cpu")
    verdict = "faster" if gpu < cpu else "slower"
    return f"{format_time(gpu)}, {format_ratio(max(gpu / cpu, cpu / gpu))} {verdict}"


def call_times(title: str, cases: dict[str, list[Entry]]) -> str:
    modes = [mode for mode in COPYING if all(where(rows, transfer=mode) for rows in cases.values())]
    return table(
        [title, "CPU", "GPU, resident", *(mode.title() for mode in modes)],
        (
            [
                name,
                format_time(seconds(rows, target="cpu")),
                against_cpu(rows, timer="resident"),
                *(against_cpu(rows, timer="total", transfer=mode) for mode in modes),
            ]
            for name, rows in cases.items()
        ),
    )


def largest_cases(run: str, *workloads: str) -> str:
    rows = saved(run)["benchmarks"]
    cases = (at_largest_size(where(rows, workload=name)) for name in workloads)
    return call_times(
        "Case", {f"`{one[0]['workload']}` {format_size(one[0]['size'])}": one for one in cases}
    )


def fill() -> str:
    return largest_cases("fill", "fill")


def blas() -> str:
    return largest_cases("plain", "axpy", "dot", "lu")


def launches() -> str:
    rows = at_largest_size(saved("smallgemm")["benchmarks"])
    ways = {
        "cuda": "One launch",
        "cuda-graph": "A CUDA graph with a launch for each",
        "cuda-calls": "A launch for each",
        "cuda-sync": "A launch for each, and waiting for it",
    }
    count = where(rows, variant="cuda-calls")[0]["work"]["launches"]
    lines = ([way, against_cpu(rows, variant=name, timer="resident")] for name, way in ways.items())
    return table([f"{count} small products, on resident data", "Against the CPU"], lines)


def types() -> str:
    all_rows = saved("types")["benchmarks"]
    lines = []
    for dtype in dict.fromkeys(row["dtype"] for row in all_rows):
        rows = where(all_rows, dtype=dtype)
        cpu = seconds(rows, target="cpu")
        rates = (rows[0]["work"]["flops"] / time for time in (seconds(rows, timer="compute"), cpu))
        speedup = format_ratio(cpu / seconds(rows, timer="resident"))
        lines.append([dtype, *(f"{rate / 1e12:.2g}" for rate in rates), speedup])
    return table(["Type", "GPU, 10¹² operations a second", "CPU", "Speed-up, resident"], lines)


def chains() -> str:
    rows = saved("chains")["benchmarks"]
    counts = sorted({row["params"]["chains"] for row in rows})
    return call_times(
        "Lists",
        {format_size(n): [row for row in rows if row["params"]["chains"] == n] for n in counts},
    )


def long_conv() -> str:
    rows = saved("conv-long")["benchmarks"]
    lines = []
    for row in where(rows, timer="compute"):
        own = where(rows, variant=row["variant"])
        copies = seconds(own, timer="h2d") + seconds(own, timer="d2h")
        times = map(format_time, (copies, seconds([row])))
        lines.append([f"`{row['variant']}`", *times, str(row.get("launches", 1))])
    return table(["Variant", "Pinned copies", "Kernel", "Launches"], lines)


TABLES = (fill, blas, launches, types, chains, long_conv)
