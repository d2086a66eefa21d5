import os
import re

import pytest

from conftest import CPU_VARIANTS


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--sizes=0", "too small"),
        ("--sizes=1e8..1e1", "write 1e1..1e8"),
        ("--sizes=1.5", "not a whole number"),
        ("--sizes=1e30", "too large"),
        ("--sizes=abc", "not a whole number"),
        ("--sizes=1..1e6:+1", "more than 1000"),
        ("--sizes= --filter=fill", "has no value"),
        ("--filter=(", "not a regular expression"),
        ("--filter=nope", "there are axpy, chase, conv"),
        ("--filter=fill --param=bins=3", "no 'bins' for fill"),
        ("--param=bims=3", "choose chains, taps, dist"),
        ("--param=bins", "KEY=VALUE"),
        ("--param=bins=0", "from 1 to 16777216"),
        ("--param=bins=16777217", "too large"),
        ("--param=bins=2 --param=bins=3", "give it once"),
        ("--param=dist=zipf", "uniform, normal or constant"),
        ("--param=min=nan", "not a finite number"),
        ("--param=min=3", "max below min"),
        ("--param=max=1e300", "overflows f32"),
        ("--param=taps=-1", "too small"),
        ("--param=ops=0..8", "--param=ops: '0' is too small"),
        ("--param=ops=8..1", "write 1..8"),
        ("--param=ops=1..1e6", "from 1 to 65536"),
        ("--param=op=exp,tan", "'tan' is not exp, sin, sqrt or add"),
        ("--param=max=1..9", "not a finite number"),
        ("--param=bins=1..600:+1 --param=max=1,2", "more than 1000 combinations"),
        ("--dtype=f8", "f32, f64, i32, i64, u8, i8, i16, u16, u32, u64, struct, f16 or bf16"),
        ("--filter=^conv --dtype=u8", "choose f64 or f32"),
        ("--variants=opencl", "serial, openmp, openmp-tuned, cuda"),
        ("--transfer=managed", "pinned, pageable, staged, overlap or mapped"),
        ("--cache=hot", "warm or cold"),
        ("--threads=0", "too small"),
        ("--max-time=0", "not a time"),
        ("--max-memory=lots", "8GB"),
        ("--max-launch-time=1us", "at least 1ms"),
        ("--benchmark_filter=nope", "selects no row"),
        ("--benchmark_filter=[", "not a regular expression"),
        ("--benchmark_repetitions=0", "too small"),
        ("--benchmark_format=xml", "console, json or csv"),
        ("--benchmark_format=csv --json=-", "one format"),
        ("--benchmark_context=oops", "KEY=VALUE"),
        ("--frobnicate", "--frobnicate"),
        ("histc", "write --filter=histc"),
        ("--benchmark_context=date=today", "'date' is one of the context's own keys"),
        ("--benchmark_list_tests --json=-", "leave out --json"),
        ("--json=a --benchmark_out=./a --benchmark_out_format=csv", "both json and csv"),
        ("--filter=conv|histc --dtype=u8 --variants=cuda-fma", "exists for these types"),
        ("lsit all", "'lsit' is not a command"),
        ("list --sizes=10", "does not take --sizes"),
        ("--json=missing/run.json", "No such file or directory"),
        ("--json=.", "Is a directory"),
        ("--benchmark_out=/proc/run.json", "cannot write"),
        ("--save-output=/proc/out", "cannot create"),
    ],
)
def test_bad_input_gets_one_line(gpubench, arguments, cause):
    assert cause in gpubench.refusal(*arguments.split())


def test_a_line_break_in_an_argument_stays_on_the_line(gpubench):
    assert "a\\x0ab" in gpubench.refusal("--sizes=a\nb")


def test_help_and_version(gpubench):
    text = gpubench("--help").stdout
    assert "gpubench --filter=histc --sizes=1e1..1e8" in text
    assert max(map(len, text.splitlines())) <= 100
    assert "--require-gpu" in gpubench("machine", "--help").stdout
    assert gpubench("--version").stdout.startswith("gpubench 0.")


def test_list(gpubench):
    workloads = {one["name"]: one for one in gpubench.json("list")["workloads"]}
    assert workloads["fill"]["dtypes"] == ["f64", "f32", "i32", "i64"]
    assert workloads["histc"]["variants"] == [*CPU_VARIANTS, "cuda", "cuda-naive", "cuda-cub"]
    assert workloads["conv"]["params"] == {"taps": 256}
    assert "elements in the signal" in gpubench("list").stdout
    assert "planner=measure " in gpubench("list").stdout


def test_names_hold_only_settings_away_from_their_default(gpubench):
    arguments = "--filter=histc --sizes=10 --param=dist=normal --param=min=0 --param=bins=1e3"
    names = gpubench(*arguments.split(), "--cache=cold", "--benchmark_list_tests").stdout.split()
    ending = "/bins:1000/dist:normal/cache:cold"
    assert names[0] == f"histc/f32/serial/10/total{ending}"
    assert f"histc/f32/cuda/10/h2d/transfer:pinned{ending}" in names


def test_a_type_leaves_out_workloads_without_it(gpubench):
    done = gpubench.quick("--dtype=u8", "--sizes=10")
    assert done.stdout.count("median time") == done.stdout.count(" u8: median time") == 2
    assert re.search("left out, for lack of the types in --dtype: .* fill, ", done.stderr)


def test_threads_follow_affinity(gpubench):
    del gpubench.environment["OMP_NUM_THREADS"]
    one_cpu = {min(os.sched_getaffinity(0))}
    arguments = ("--filter=fill", "--sizes=10", "--benchmark_dry_run")
    options = {"preexec_fn": lambda: os.sched_setaffinity(0, one_cpu)}
    assert gpubench.json(*arguments, **options)["gpubench"]["machine"]["threads"] == 1

    crowded = gpubench.json(*arguments, "--threads=3", **options)["gpubench"]
    assert crowded["machine"]["threads"] == 3
    assert crowded["warnings"][0]["kind"] == "cpu-oversubscribed"
    assert "--threads=1" in crowded["warnings"][0]["message"]
