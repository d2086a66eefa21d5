"""Input that would cost too much, and too little memory."""

import resource

import pytest

from conftest import RECORDED


def within(megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return {"preexec_fn": limit}


def test_too_many_points_are_refused(gpubench):
    many = ("--filter=^intensity", "--sizes=1..1000:+1", "--param=ops=1..1000:+1")
    message = gpubench.refusal(*many, "--variants=serial", **within(300))
    assert "makes 1000000 points, and a run takes at most 100000" in message


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (r"(|)(\1\1)*", "back-reference"),
        ("(((a{255}){255}){255})", "more than 2000 repeats"),
        (f"({'a' * 5000}){{1000}}", "more than 2000 repeats"),
        (r"((\b|\B|^|$)*){4}", "more than 4 anchors"),
        ("a{1,32767}", "more than 2000 repeats"),
        ("a" + "+" * 40, "more than 2000 repeats"),
        ("(" * 30000 + ")" * 30000, "more than 100 deep"),
    ],
    ids=range(7),
)
def test_a_costly_pattern_is_refused_by_every_flag(gpubench, pattern, cause):
    for arguments in (
        ("list", f"--filter={pattern}"),
        (f"--benchmark_filter={pattern}",),
        ("compare", RECORDED, RECORDED, f"--ignore={pattern}"),
    ):
        assert cause in gpubench.refusal(*arguments, **within(300))


@pytest.mark.parametrize(
    "pattern",
    [r"^fil{2}$", r"[]\1{(]|^[[:alpha:]]i(l+)$", r"\\1|^fill", "q|" * 500 + "^fill"],
    ids=range(4),
)
def test_what_only_looks_costly_is_taken(gpubench, pattern):
    found = gpubench.json("list", f"--filter={pattern}")["workloads"]
    assert [workload["name"] for workload in found] == ["fill"]


def test_a_file_too_large_for_the_memory_gets_one_line(gpubench, plot, tmp_path):
    (tmp_path / "big.json").write_text('{"x": [' + "{}," * 11_000_000 + "{}]}")
    assert "more than 10 million objects" in gpubench.refusal("report", "big.json")
    assert "memory" in gpubench.refusal("report", "big.json", **within(300))
    assert "memory" in gpubench.refusal("compare", "big.json", "big.json", **within(300))
    assert "memory" in plot.refusal("big.json", "-o", "big.png", **within(400))


def test_a_plan_counts_towards_the_memory_allowed(gpubench):
    gpubench.require("fft")
    flags = ("--filter=^fft$", "--param=planner=estimate", "--variants=serial", "--max-memory=80MB")
    run = gpubench.json(*flags, "--sizes=1e6,1000003", "--benchmark_dry_run")
    assert [row["size"] for row in run["benchmarks"]] == [10**6]
    assert "--max-memory=" in run["gpubench"]["skipped"][0]["reason"]


def test_a_library_that_runs_out_of_memory_costs_only_its_point(gpubench):
    gpubench.require("fft")
    flags = ("--filter=^fft$", "--param=planner=estimate", "--variants=serial")
    run = gpubench.json(*flags, "--sizes=16,4000037", "--quick", status=1, **within(450))
    assert [row["size"] for row in run["benchmarks"]] == [16]
    assert [one["size"] for one in run["gpubench"]["failed"]] == [4000037]
