"""Reading result files."""

import json
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from gpubench.plotting.runs import (
    Advice,
    Answer,
    Crossing,
    Crossover,
    Hardware,
    Lead,
    Run,
    Series,
    Speedup,
    Track,
    Work,
)

NEWEST_FORMAT = 1
LARGEST_FILE = 2**30
NOISY = 0.1
COMMIT_KEYS = ("commit", "git_commit", "git_sha", "sha", "revision")

Entry = dict[str, Any]


class FileError(Exception):
    """One line: the file, and what is wrong with it."""


def bytes_of(path: Path) -> bytes:
    if path.stat().st_size <= LARGEST_FILE:
        with path.open("rb") as file:
            data = file.read(-1 if path.is_file() else LARGEST_FILE + 1)  # a pipe has no size
        if len(data) <= LARGEST_FILE:
            return data
    raise FileError(f"'{path}' is larger than 1 GiB, which no result file is")


def load(path: Path) -> Run:
    try:
        data = bytes_of(path)
        if not data.strip():
            raise FileError(f"'{path}' is empty")
        # From bytes, the parser recognises a byte-order mark, and UTF-16 as PowerShell saves it.
        document = json.loads(data)
    except OSError as error:
        raise FileError(f"cannot read '{path}': {error.strerror}") from error
    except RecursionError as error:
        raise FileError(f"'{path}' is nested far deeper than any result file") from error
    except MemoryError as error:
        raise FileError(f"the system refused the memory to read '{path}'") from error
    except ValueError as error:
        raise FileError(f"'{path}' is not complete JSON: {error}") from error
    if not isinstance(document, dict) or "gpubench" not in document:
        raise FileError(f"'{path}' is not a gpubench result; write one with gpubench --json=FILE")
    try:
        if positive(document["gpubench"], "format") > NEWEST_FORMAT:
            raise FileError(f"'{path}' has a newer format; use the gpubench that wrote it")
        run = run_in(document, path.name)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise FileError(f"'{path}' has a missing or bad field: {error}") from error
    if not run.series:
        raise FileError(f"'{path}' holds no measured points")
    return run


def positive(entry: Entry, key: str) -> float:
    value = entry[key]
    if not isinstance(value, int | float) or not 1e-30 < value < 1e30:
        raise ValueError(f"'{key}' is {value!r}")
    return value


def printable(raw: str) -> str:
    """With control characters spelled out, since no picture or page can hold them."""
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in raw)


def text(entry: Entry, key: str) -> str:
    if not isinstance(entry[key], str):
        raise ValueError(f"'{key}' is {entry[key]!r}")
    return printable(entry[key])


def hardware_of(own: Entry) -> Hardware:
    machine = own["machine"]
    gpu = (own["recorded_gpu"] or own)["machine"]["gpu"]
    threads = positive(machine, "threads")
    cpu = f"{text(machine, 'cpu')}, {threads} thread{'' if threads == 1 else 's'}"
    return Hardware(cpu, text(gpu, "name") if gpu else None, bool(own["recorded_gpu"]))


def skip_text(skip: Entry) -> str:
    names = (text(skip, key) for key in ("workload", "dtype", "variant", "transfer") if skip[key])
    return f"{' '.join(names)} at {positive(skip, 'size')}: {text(skip, 'reason')}."


def notes_of(own: Entry) -> list[str]:
    notes = [f"Warning: {text(warning, 'message')}." for warning in own["warnings"]]
    notes += [f"FAILED: {skip_text(skip)}" for skip in own["failed"]]
    if own["interrupted"]:
        notes.append("The run was interrupted.")
    return notes


def description_of(entry: Entry) -> str:
    summary, size = text(entry, "summary"), text(entry, "size_means")
    return f"{summary}. Size: {size}." if summary else f"Size: {size}."


def doubt_in(row: Entry) -> str:
    if row.get("interpolated_from"):
        return "^"
    time = row.get("refined", row)
    width = positive(time, "ci_high") - positive(time, "ci_low")
    return "~" if width / 2 > NOISY * time["real_time"] else ""


def moment_of(date: str) -> float | None:
    try:
        moment = datetime.fromisoformat(date.replace("Z", "+00:00"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()


def run_in(document: Entry, name: str) -> Run:
    own = document["gpubench"]
    recorded = own["recorded_gpu"] or {"rows": [], "ceilings": {}}
    ceilings = {**own["ceilings"], **recorded["ceilings"]}
    hardware = hardware_of(own)
    context = {"date": "", **document["context"]}
    return Run(
        name=printable(name),
        date=text(context, "date")[:10],
        moment=moment_of(context["date"]),
        commit=next((printable(str(context[key])) for key in COMMIT_KEYS if context.get(key)), ""),
        hardware=hardware,
        ceilings={key: positive(ceiling, "value") for key, ceiling in ceilings.items()},
        series=series_in([*document["benchmarks"], *recorded["rows"]], own, hardware),
        notes=notes_of(own),
        skipped=[
            skip_text(skip) for skip in own["skipped"] if hardware.gpu or skip["target"] != "gpu"
        ],
        descriptions={
            printable(name): description_of(entry)
            for name, entry in own.get("workloads", {}).items()
        },
    )


def title_of(row: Entry, along: str) -> str:
    parts = text(row, "run_name").split("/")[5:]
    settings = [part for part in parts if part.split(":")[0] not in ("transfer", along)]
    if along:
        settings.insert(0, f"size {positive(row, 'size')}")
    name = f"{text(row, 'workload')} {text(row, 'dtype')}"
    return ", ".join([name, *(setting.replace(":", "=") for setting in settings)])


def longest_axes(rows: list[Entry]) -> dict[tuple[str, str], str]:
    """By workload and type, the whole-number parameter with the most values, or "" for the size."""
    values: dict[tuple[str, str], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        axes = values[row["workload"], row["dtype"]]
        for key, value in [*row["params"].items(), ("", int(positive(row, "size")))]:
            if isinstance(value, int):
                axes[key].add(value)
    longest = {}
    for family, axes in values.items():
        name, found = max(axes.items(), key=lambda axis: len(axis[1]))
        longest[family] = name if len(found) > 1 else ""
    return longest


def key_of(entry: Entry, along: str) -> str:
    params = {key: value for key, value in entry["params"].items() if key != along}
    place = [along, entry["size"]] if along else []
    return json.dumps([entry["workload"], entry["dtype"], params, place], sort_keys=True)


def crossover_in(entry: Entry) -> Crossover:
    at = "value" if "param" in entry else "size"

    def crossing(fields: Entry | None) -> Crossing | None:
        if fields is None or fields[at] is None:
            return None
        return Crossing(*(positive(fields, key) for key in (at, "low", "high")))

    ahead = [one for one in entry.get("ranges", []) if one["lead"] == "ahead"]
    leads = []
    for place, one in enumerate(entry["leads"]):
        begins, ends = crossing(one["begins"]), crossing(one["ends"])
        if ahead:
            first, last = positive(ahead[place], "from"), positive(ahead[place], "to")
        else:  # an older file's leads reach to their crossings
            first = begins.size if begins else positive(one, "first")
            last = ends.size if ends else positive(one, "last")
        leads.append(Lead(first, last, [found for found in (begins, ends) if found]))
    speedups = [
        Speedup._make(
            [*(positive(one, key) for key in (at, "speedup", "low", "high")), one["lead"]]
        )
        for one in entry["standings"]
    ]
    if crossing(entry) and not leads:
        raise ValueError("'leads' is empty")
    if not speedups:
        raise ValueError("'standings' is empty")
    baseline, challenger, verdict, sentence, reason = (
        text(entry, key) for key in ("baseline", "challenger", "verdict", "sentence", "reason")
    )
    level = entry.get("level")
    return Crossover(
        baseline,
        challenger,
        verdict,
        crossing(entry),
        leads,
        speedups,
        sentence,
        reason,
        level=(positive(level, "from"), positive(level, "to")) if level else None,
    )


def unit_of(row: Entry, own: Entry) -> str:
    described = own.get("workloads", {}).get(row["workload"], {})
    return text(described, "unit") if "unit" in described else ""


def line_in(entry: Entry) -> tuple[str, str, str]:
    code = "\n".join(map(printable, entry.get("code", "").split("\n")))
    return text(entry, "label"), text(entry, "text"), code


def answer_in(entry: Entry) -> Answer:
    advice = [
        Advice(text(one, "data"), text(one, "use"), positive(one, "from"), positive(one, "to"))
        for one in entry.get("advice", [])
    ]
    return Answer(text(entry, "headline"), list(map(line_in, entry["lines"])), advice)


def series_in(rows: list[Entry], own: Entry, hardware: Hardware) -> list[Series]:
    axes = longest_axes(rows)
    found: dict[str, Series] = {}
    times: dict[tuple[str, Track, int], float] = {}
    for row in rows:
        if row["run_type"] not in ("iteration", "aggregate"):
            raise ValueError(f"'run_type' is {row['run_type']!r}")
        # The median of repetitions follows them, and so takes their place.
        if row["run_type"] == "aggregate" and row["aggregate_name"] != "median":
            continue
        along = axes[row["workload"], row["dtype"]]
        key = key_of(row, along)
        if key not in found:
            names = text(row, "workload"), text(row, "dtype"), title_of(row, along)
            found[key] = Series(*names, hardware, printable(along), unit_of(row, own))
        transfer = row["transfer"] and text(row, "transfer")
        track = Track(text(row, "variant"), row["target"] == "gpu", text(row, "timer"), transfer)
        position = max(int(positive(row["params"], along) if along else row["size"]), 1)
        times[key, track, position] = positive(row.get("refined", row), "real_time") * 1e-9
        found[key].doubts[track, position] = doubt_in(row)
        if (trace := row.get("function", {}).get("trace")) and trace["busy_time"]:
            busy = found[key].busy.setdefault(track.variant, {})
            busy[position] = positive(trace, "busy_time") * 1e-9
        if row["work"]["flops"] and row["work"]["bytes"]:
            found[key].work[position] = Work(*(positive(row["work"], one) for one in Work._fields))
    for (key, track, position), seconds in sorted(times.items(), key=lambda item: item[0][2]):
        found[key].curves.setdefault(track, {})[position] = seconds
    for entry in [*own["crossovers"], *own["param_crossovers"]]:
        if series := found.get(key_of(entry, entry.get("param", ""))):
            series.crossovers.append(crossover_in(entry))
            if entry.get("remark") and text(entry, "remark") not in series.remarks:
                series.remarks.append(text(entry, "remark"))
    for entry in own["failed"]:
        along = axes.get((entry["workload"], entry["dtype"]), "")
        if series := found.get(key_of(entry, along)):
            series.failed.add((text(entry, "variant"), entry["params"].get(along, entry["size"])))
    for entry in own["reuse"]:
        if series := found.get(key_of(entry, entry.get("param", ""))):
            series.remarks.append(text(entry, "sentence"))
    for entry in own.get("answers", []):
        if series := found.get(key_of(entry, entry.get("param", ""))):
            series.answer = answer_in(entry)
    return list(found.values())
