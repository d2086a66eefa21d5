import csv
import os
import pty
import resource

import pytest

from conftest import BUILD, CPU_VARIANTS, strict_json

OLD_DRIVER = BUILD / "tests" / "old_driver"
SMALL = ("--filter=fill", "--sizes=10,1000")


def test_the_file_has_the_promised_shape(gpubench):
    run = gpubench.json(*SMALL, "--benchmark_context=commit=abc,note=a=b")
    assert run["context"]["caches"]
    assert (run["context"]["commit"], run["context"]["note"]) == ("abc", "a=b")
    assert [row["name"] for row in run["benchmarks"]] == [
        f"fill/f64/{variant}/{size}/total" for size in (10, 1000) for variant in CPU_VARIANTS
    ]
    for row in run["benchmarks"]:
        assert 0 < row["fastest_time"] <= row["ci_low"] <= row["real_time"] <= row["ci_high"]
        assert (row["time_unit"], row["run_type"], row["verified"]) == ("ns", "iteration", True)
        assert (row["run_name"], row["transfer"]) == (row["name"], None)
        assert row["bytes_per_second"] == pytest.approx(16e9 * row["size"] / row["real_time"], 1e-2)
        assert row["fits_in_cache"]
        assert (row["share_of_limit"] is None) == (row["limit"] == "memory")
        assert ("threads_used" in row) == (row["variant"] == "openmp-tuned")
    own = run["gpubench"]
    assert (own["format"], own["failed"]) == (1, [])
    assert [(one["baseline"], one["challenger"]) for one in own["crossovers"]] == [
        ("serial", "openmp")
    ]
    assert [one["variant"] for one in own["first_calls"]] == [None, "serial", "openmp"]
    assert "host_update_all" in own["ceilings"]
    assert "host_read_all" not in own["ceilings"]


def test_without_a_gpu_it_says_why_once_and_shows_no_gpu_time(gpubench, tmp_path):
    done = gpubench.quick("--sizes=10,100", "--json=run.json")
    assert (done.stdout + done.stderr).count("no GPU") == 1
    assert "--gpu-from" in done.stderr.splitlines()[-1]
    assert "cuda" not in done.stdout
    run = strict_json((tmp_path / "run.json").read_text())
    assert run["gpubench"]["machine"]["gpu"] is None
    assert {row["variant"] for row in run["benchmarks"]} == set(CPU_VARIANTS)
    skips = [skip for skip in run["gpubench"]["skipped"] if skip["reason"].startswith("no GPU")]
    assert {skip["variant"] for skip in skips} == {"cuda"}


@pytest.mark.skipif(not (OLD_DRIVER / "libcuda.so.1").exists(), reason="needs a build with CUDA")
def test_an_old_driver_is_named_and_the_cpu_still_runs(gpubench):
    others = gpubench.environment.get("LD_LIBRARY_PATH", "")
    gpubench.environment["LD_LIBRARY_PATH"] = f"{OLD_DRIVER}:{others}"
    done = gpubench.quick(*SMALL)
    assert "the NVIDIA driver is too old: it supports CUDA 11.4" in done.stderr
    assert "openmp" in done.stdout


@pytest.mark.parametrize("arguments", ["--require-gpu", "--variants=cuda", "machine --require-gpu"])
def test_a_required_gpu_that_is_missing(gpubench, arguments):
    assert "not usable" in gpubench(*arguments.split(), status=3).stderr


def test_ceilings_can_be_left_out(gpubench):
    run = gpubench.json(*SMALL, "--no-ceilings")
    assert run["gpubench"]["ceilings"] == {}
    assert {row["share_of_limit"] for row in run["benchmarks"]} == {None}


def test_machine(gpubench, tmp_path):
    assert "OpenMP fork and join" in gpubench("machine", "--json=machine.json").stdout
    ceilings = strict_json((tmp_path / "machine.json").read_text())["gpubench"]["ceilings"]
    assert len(ceilings) == 16
    assert all(ceiling["value"] > 0 for ceiling in ceilings.values())


def test_points_that_do_not_fit_are_skipped_with_the_flag(gpubench):
    run = gpubench.json("--filter=fill", "--variants=serial", "--sizes=10,1e15", "--max-memory=1MB")
    assert [row["size"] for row in run["benchmarks"]] == [10]
    assert "--max-memory=" in run["gpubench"]["skipped"][0]["reason"]
    slow = ("--filter=^conv", "--variants=serial", "--sizes=5e6", "--param=taps=5e6")
    assert "--max-time=" in gpubench.refusal(*slow, "--benchmark_dry_run")


def test_the_suggested_memory_is_enough(gpubench):
    point = ("--filter=histc", "--sizes=3e6", "--param=bins=2^20", "--variants=openmp")
    message = gpubench.refusal(*point, "--threads=2", "--max-memory=1MB", "--benchmark_dry_run")
    (flag,) = (word for word in message.split() if word.startswith("--max-memory="))
    assert len(gpubench.rows(*point, "--threads=2", flag)) == 1


def test_variables_for_measuring_leave_other_commands_alone(gpubench, tmp_path):
    gpubench.environment.update(BENCHMARK_OUT="run.json", BENCHMARK_FORMAT="csv")
    assert "elements in the signal" in gpubench("list").stdout
    assert "OpenMP fork and join" in gpubench("machine").stdout
    assert not (tmp_path / "run.json").exists()


@pytest.mark.parametrize("arguments", [SMALL, ("machine",)])
def test_context_from_the_variable(gpubench, arguments):
    gpubench.environment["BENCHMARK_CONTEXT"] = "commit=abc"
    done = gpubench(*arguments, "--json=-")
    context = strict_json(done.stdout)["context"]
    assert (context["commit"], context["executable"]) == ("abc", "gpubench")
    assert "context" not in done.stderr

    gpubench.environment["BENCHMARK_CONTEXT"] = "date=today"
    assert "'date' is one of the context's own keys" in gpubench.refusal(*arguments)


def test_a_wrong_result_fails_and_keeps_the_rest(faulty, tmp_path):
    done = faulty.quick("--sizes=10,100,1000", "--json=run.json", status=1)
    assert "FAILED: openmp at 100: wrong result: element 99" in done.stdout
    run = strict_json((tmp_path / "run.json").read_text())
    assert len(run["benchmarks"]) == 7
    failed = [(one["variant"], one["size"]) for one in run["gpubench"]["failed"]]
    assert failed == [("openmp", 100), ("openmp-tuned", 100)]


def test_a_failed_write_leaves_the_old_file_whole(gpubench, tmp_path):
    (tmp_path / "run.json").write_text("old")
    done = gpubench.quick(
        *SMALL,
        "--json=run.json",
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
    )
    assert "cannot write 'run.json'" in done.stderr
    assert "median time" in done.stdout
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"run.json": "old"}


def test_results_find_a_refuge_if_their_folder_goes(faulty, tmp_path):
    (tmp_path / "out").mkdir()
    faulty.environment["TMPDIR"] = str(tmp_path)
    with faulty.start("--sizes=10,777", "--json=out/run.json", "--benchmark_dry_run") as process:
        assert process.stderr.readline().startswith("hanging")
        (tmp_path / "out").rmdir()
        process.terminate()
        assert "instead" in process.communicate(timeout=60)[1]
    assert len(strict_json(next(tmp_path.glob("*run.json")).read_text())["benchmarks"]) == 3


def test_a_link_is_followed_and_the_mode_kept(gpubench, tmp_path):
    (tmp_path / "real.json").touch(mode=0o600)
    (tmp_path / "link.json").symlink_to("real.json")
    gpubench.quick(*SMALL, "--json=link.json", "--benchmark_out=/dev/null")
    assert (tmp_path / "link.json").is_symlink()
    assert strict_json((tmp_path / "real.json").read_text())["benchmarks"]
    assert (tmp_path / "real.json").stat().st_mode & 0o777 == 0o600


def test_progress_shows_only_on_a_terminal(gpubench):
    assert "[1/" not in gpubench.quick(*SMALL).stderr
    gpubench.environment["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    gpubench.quick(*SMALL, stderr=terminal)
    assert b"[1/6] fill/f64/serial/10/total" in os.read(screen, 4096)


@pytest.mark.parametrize(
    ("pattern", "variant"), [("serial/.*total$", "serial"), ("-serial|tuned", "openmp")]
)
def test_benchmark_filter_sees_the_plain_names(gpubench, pattern, variant):
    assert {row["variant"] for row in gpubench.rows(*SMALL, f"--benchmark_filter={pattern}")} == {
        variant
    }


def test_interleaved_repetitions_get_aggregates(gpubench):
    flags = ("--benchmark_repetitions=3", "--benchmark_enable_random_interleaving=true")
    rows = gpubench.json(*SMALL, *flags, "--benchmark_min_time=7x")["benchmarks"]
    assert len(rows) == 6 * 7
    repetitions, aggregates = rows[:3], {row["aggregate_name"]: row for row in rows[3:7]}
    times = sorted(row["real_time"] for row in repetitions)
    assert [row["samples"] for row in repetitions] == [7, 7, 7]
    assert aggregates["median"]["name"] == "fill/f64/serial/10/total_median"
    assert aggregates["median"]["real_time"] == pytest.approx(times[1], abs=2e-3)
    assert aggregates["mean"]["real_time"] == pytest.approx(sum(times) / 3, abs=2e-3)
    assert aggregates["cv"]["aggregate_unit"] == "percentage"


def test_other_formats_and_environment_variables(gpubench, tmp_path):
    gpubench.environment["BENCHMARK_OUT"] = "run.json"
    table = list(
        csv.DictReader(gpubench.quick(*SMALL, "--benchmark_format=csv").stdout.splitlines())
    )
    rows = strict_json((tmp_path / "run.json").read_text())["benchmarks"]
    assert [(one["name"], float(one["real_time"])) for one in table] == [
        (one["name"], one["real_time"]) for one in rows
    ]


def test_variables_that_google_benchmark_would_choke_on(gpubench):
    gpubench.environment.update(BENCHMARK_MIN_TIME="10ms", BENCHMARK_TIME_UNIT="weeks")
    assert len(gpubench.json(*SMALL, "--quick")["benchmarks"]) == 6


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "out.json"])
def test_standard_output_by_another_name_holds_the_json_alone(gpubench, tmp_path, name):
    with (tmp_path / "out.json").open("w") as out:
        gpubench.quick(*SMALL, f"--json={name}", stdout=out)
    assert len(strict_json((tmp_path / "out.json").read_text())["benchmarks"]) == 6


def test_blocking_launches_are_warned_of(with_gpu):
    with_gpu.environment["CUDA_LAUNCH_BLOCKING"] = "1"
    assert "CUDA_LAUNCH_BLOCKING=1" in with_gpu.quick("--filter=fill", "--sizes=10").stderr


def test_the_gpu_gives_every_timer_in_every_mode(with_gpu):
    run = with_gpu.json("--filter=fill", "--sizes=1e6", "--transfer=all", "--cache=cold")
    assert len(run["benchmarks"]) == 3 + 2 + 3 + 3 + 1 + 1 + 1
    assert all(row["limit"] for row in run["benchmarks"])
    assert len(run["gpubench"]["crossovers"]) == 7
    assert run["gpubench"]["first_calls"][0]["kind"] == "cuda-startup"
    assert "no GPU 999" in with_gpu.refusal("--device=999")
