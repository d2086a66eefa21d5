import json
import sys

import numpy
import pytest

from conftest import RECORDED, RESULTS, ROOT, Program

JOB = ("predict", "--bytes-in=400MB", "--bytes-out=1KB", "--flops=2e8", "--dtype=f32", "--calls=10")
SAVED = f"--from={RESULTS / 'machine.json'}"
BORROWED = f"--gpu-from={RECORDED}"


def test_it_says_what_it_is_and_what_it_assumes(gpubench):
    text = gpubench(*JOB, SAVED, "--verbose").stdout
    assert text.startswith("An estimate, not a measurement")
    for words in ("machine.json", "breaks even at", "bound by transfer", "It assumes"):
        assert words in text
    assert max(map(len, text.splitlines()[3:])) <= 100


def test_the_figures_follow_from_the_saved_ceilings(gpubench):
    ceilings = json.loads((RESULTS / "machine.json").read_text())["gpubench"]["ceilings"]
    found = gpubench.json(*JOB, SAVED, "--cpu-time=12ms")
    assert found["estimate"] is True
    assert found["cpu"]["time"] == 120e6
    pinned = found["gpu"]["pinned"]
    assert pinned["copies_time"] == pytest.approx(4e17 / ceilings["upload_pinned"]["value"], 0.01)
    assert pinned["time"] == pytest.approx(pinned["copies_time"] + 10 * pinned["call_time"])
    assert (pinned["winner"], pinned["break_even_calls"]) == ("gpu", 1)


@pytest.mark.parametrize("dtype", ["f32", "f64", "i32", "i64", "u8"])
def test_any_run_on_a_gpu_has_the_ceilings_for_any_job(gpubench, dtype):
    job = ("--bytes-out=1MB", "--flops=1e12", f"--dtype={dtype}", f"--from={RECORDED}")
    assert gpubench.json("predict", *job)["gpu"]["pageable"]["limit"] == "arithmetic"


def test_slow_cpu_code_is_no_reason_for_a_gpu(gpubench):
    job = ("predict", "--bytes-in=800MB", "--bytes-out=800MB", "--flops=1e8", "--dtype=f64", SAVED)
    tuned = gpubench.json(*job)["cpu"]
    assert tuned["tuned_time"] is None
    assert gpubench.json(*job, "--cpu-time=24s")["cpu"]["tuned_time"] == tuned["time"]
    words = " ".join(gpubench(*job, "--cpu-time=24s").stdout.split())
    assert words.startswith("Tune your CPU code first")
    assert "which would beat the GPU" in words
    assert words.count("faster") == words.count("slower than tuned CPU code")
    assert "Tune" not in gpubench(*job, "--cpu-time=24s", "--calls=1000").stdout
    assert "Tune" not in gpubench(*job, f"--cpu-time={2e-9 * tuned['time']}").stdout


@pytest.mark.parametrize(
    ("card", "factor"), [("gt-730m", 24), ("RTX 2070", 32), ("rtx-3060", 64), ("rtx4090", 64)]
)
def test_a_desktop_card_is_slow_at_f64(gpubench, card, factor):
    job = ("predict", "--flops=1e14", f"--gpu={card}", SAVED)
    single, double = (gpubench.json(*job, f"--dtype={dtype}") for dtype in ("f32", "f64"))
    assert double["published_figures"]
    ratio = double["gpu"]["pinned"]["call_time"] / single["gpu"]["pinned"]["call_time"]
    assert ratio == pytest.approx(factor, rel=0.01)
    words = " ".join(gpubench(*job, "--dtype=f64").stdout.split())
    assert words.startswith(f"This GPU does f64 {factor} times more slowly")
    assert "from the GPU's published figures" in words


@pytest.mark.parametrize(
    ("known", "lacks"),
    [("--bytes-in=64MB", ["--flops"]), ("--flops=1e9", ["--bytes-in", "--bytes-out"])],
)
def test_half_a_job_gets_only_a_bound(gpubench, known, lacks):
    job = ("predict", known, "--gpu=rtx-4060", SAVED)
    found = gpubench.json(*job, "--cpu-time=1.2s")
    assert (found["lacks"], found["cpu"]["tuned_time"]) == (lacks, None)
    assert {one["winner"] for one in found["gpu"].values()} == {"unclear"}
    words = " ".join(gpubench(*job, "--cpu-time=1.2s").stdout.split())
    assert f"give {lacks[0]}" in words
    assert "its speed-up is at most" in words
    assert not any(claim in words for claim in ("Tune", "tuned", "faster", "limit"))
    assert gpubench.json(*job)["gpu"]["pinned"]["winner"] == "unclear"
    assert gpubench.json(*job, "--cpu-time=1us")["gpu"]["pinned"]["winner"] == "cpu"


def test_no_arithmetic_can_be_stated(gpubench):
    found = gpubench.json("predict", "--bytes-in=64MB", "--flops=0", "--cpu-time=1.2s", SAVED)
    assert (found["lacks"], found["gpu"]["pinned"]["winner"]) == ([], "gpu")


@pytest.mark.parametrize(("card", "file"), [("h200", "machine.json"), ("h200", "plain.json")])
@pytest.mark.parametrize("dtype", ["f32", "i32", "i64", "u8"])
def test_a_cards_arithmetic_is_as_measured(gpubench, card, file, dtype):
    job = ("predict", "--flops=1e12", f"--dtype={dtype}", f"--from={RESULTS / file}")
    listed, measured = (
        gpubench.json(*job, *more)["gpu"]["pinned"]["call_time"] for more in ([f"--gpu={card}"], [])
    )
    assert listed == pytest.approx(measured, rel=0.02)


def test_shared_memory_also_gets_an_estimate_with_no_copies(gpubench, tmp_path):
    job = ("predict", "--bytes-in=1.02GB", "--flops=1e6")
    gpu = gpubench.json(*job, SAVED, "--gpu=jetson-orin-nano")["gpu"]
    assert gpu["mapped"]["copies_time"] == 0 < gpu["pinned"]["copies_time"]
    assert gpu["mapped"]["time"] == pytest.approx(10e6, rel=0.01)
    assert "With no copies" in gpubench(*job, SAVED, "--gpu=t4", "--gpu-link=shared").stdout
    assert "mapped" not in gpubench.json(*job, SAVED, "--gpu=t4")["gpu"]
    run = json.loads(RECORDED.read_text())
    run["gpubench"]["machine"]["gpu"]["shares_host_memory"] = True
    (tmp_path / "shared.json").write_text(json.dumps(run))
    assert "mapped" in gpubench.json(*job, "--from=shared.json")["gpu"]


def test_flags_describe_a_card_or_overrule_a_listed_one(gpubench):
    job = ("predict", "--bytes-in=12.608GB", "--flops=1e9", SAVED)
    own = gpubench.json(*job, "--gpu-bandwidth=100GB/s", "--gpu-f32=1T", "--gpu-link=pcie3x16")
    assert own["gpu"]["pinned"]["copies_time"] == pytest.approx(1e9, rel=1e-3)
    assert own["gpu"]["pinned"]["call_time"] == pytest.approx(0.12608e9, rel=1e-3)
    assert own["fits_in_gpu_memory"]
    assert not gpubench.json(*job, "--gpu=rtx-2070")["fits_in_gpu_memory"]
    assert gpubench.json(*job, "--gpu-memory=16GB", "--gpu=rtx-2070")["fits_in_gpu_memory"]


def test_a_card_needs_no_gpu(gpubench):
    done = gpubench(*JOB, "--gpu=jetson-nano")
    assert "shared memory" in done.stdout
    assert done.stderr == ""


def test_a_users_data_race_a_recorded_gpu_on_generated_data(gpubench, tmp_path):
    numpy.save(tmp_path / "image.npy", numpy.arange(300 * 400, dtype="f4").reshape(300, 400))
    done = gpubench.quick(BORROWED, "--filter=histc", "--input=image.npy", "--json=run.json")
    assert "for generated data" in done.stdout
    assert "^ interpolated" in done.stdout
    lines = gpubench("report", "run.json", "--format=csv").stdout.splitlines()
    assert sum('"[100000,1000000]"' in line for line in lines) == 8


def test_a_summary_keeps_the_notes_of_its_answers(gpubench):
    flags = ("--filter=^fill|histc|entropy", "--sizes=10,3e4", "--variants=serial,cuda")
    text = gpubench.quick(*flags, "--gpu-from=results/all.json").stdout
    assert "Summary" in text
    assert text.count("serial variant alone") == text.count("interpolated") == 1


@pytest.mark.parametrize(
    ("flags", "rate"),
    [
        (["--gpu=rtx-4090", "--dtype=f16"], 165.16e12),
        (["--gpu=t4", "--dtype=f16"], 65.128e12),
        (["--gpu=t4", "--dtype=bf16"], 8.141e12),
        (["--gpu=t4", "--dtype=bf16", "--gpu-f16=5e13"], 5e13),
    ],
)
def test_16_bit_types_use_the_tensor_cores(gpubench, flags, rate):
    job = ("predict", "--bytes-in=1MB", "--bytes-out=1MB", "--flops=1e14")
    assert gpubench.json(*job, *flags)["gpu"]["pinned"]["call_time"] == pytest.approx(
        1e23 / rate, 1e-3
    )


def test_the_card_shows_the_rate_that_a_16_bit_job_gets(gpubench):
    def words(dtype):
        return " ".join(gpubench(*JOB, SAVED, "--gpu=t4", f"--dtype={dtype}").stdout.split())

    assert "f16 65.1 TFLOP/s" in words("f16")
    assert "no tensor cores for bf16" in words("bf16")


def test_a_cpu_does_not_win_by_a_bf16_peak_that_no_product_reaches(gpubench):
    # A recorded product of 2000 x 2000 matrices, which the GPU won.
    job = ("predict", "--bytes-in=16MB", "--bytes-out=8MB", "--flops=1.6e10", "--dtype=bf16")
    job += ("--from=results/all.json",)
    assert gpubench.json(*job)["gpu"]["pinned"]["winner"] == "unclear"
    assert "CPU, in f32" in gpubench(*job).stdout
    timed = gpubench.json(*job, "--cpu-time=2.43ms")
    assert (timed["gpu"]["pinned"]["winner"], timed["advice"]) == ("gpu", [])


def test_with_no_gpu_it_offers_a_recorded_one(gpubench):
    assert "--gpu-from" in gpubench(*JOB, status=3).stderr
    assert "Recorded GPU: NVIDIA" in gpubench(*JOB, BORROWED).stdout


def test_with_a_gpu_it_measures_the_ceilings(with_gpu):
    assert with_gpu.json(*JOB)["from"] is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predict", SAVED], "needs a job"),
        ([*JOB, "--calls=0"], "too small"),
        ([*JOB, "--flops=-1"], "not from 0"),
        ([*JOB, "--bytes-in=lots"], "not an amount"),
        ([*JOB, SAVED, "--threads=2"], "'predict --from' does not take --threads"),
        ([*JOB, "--sizes=10"], "does not take --sizes"),
        (["--dtype=f64", "predict", "--flops=1"], "must come after 'predict'"),
        ([*JOB, "--gpu=rtx-9999"], "listed are gt-730m"),
        ([*JOB, "--gpu-f32=1e12"], "needs --gpu-bandwidth, --gpu-link"),
        ([*JOB, "--gpu=t4", "--gpu-link=pcie9x3"], "such as pcie4x16"),
        ([*JOB, "--gpu=t4", "--gpu-f32=7.5"], "under a million"),
        ([*JOB, "--gpu=t4", "--gpu-bandwidth=448"], "under a million"),
        ([*JOB, "--gpu=t4", BORROWED], "leave out --gpu-from"),
        ([*JOB, "--gpu=jetson-orin", "--dtype=f64"], "give it with --gpu-f64"),
        (
            [*JOB, "--gpu-bandwidth=448GB", "--gpu-link=pcie4x16", "--gpu-f32=7T", "--dtype=bf16"],
            "give it with --gpu-f16",
        ),
        (["report", RECORDED, "--filter=fill"], "it has histc"),
        (["report", RECORDED, "absent.json"], "absent.json"),
        ([BORROWED, "--filter=histc", "--sizes=2e8"], "1e7 and 1e8, and serves those between"),
        (["report"], "FILE is required"),
        (["report", RECORDED, "--json=out.json"], "it takes --format"),
        (["report", RECORDED, "--format=html"], "table, markdown, csv or json"),
        ([BORROWED, "--require-gpu"], "leave out --require-gpu"),
        ([BORROWED, "--variants=cuda"], "select some of each"),
        ([BORROWED, "--filter=^fill"], "it has histc"),
        ([BORROWED, "--filter=histc", "--cache=cold"], "with a warm cache"),
        ([f"--gpu-from={RESULTS / 'machine.json'}"], "only ceilings"),
    ],
)
def test_bad_arguments_get_one_line(gpubench, arguments, cause):
    assert cause in gpubench.refusal(*arguments)


def test_files_that_do_not_serve(gpubench, tmp_path):
    gpubench.quick("--filter=^fill", "--sizes=10", "--json=cpu.json")
    assert "not measured on a GPU" in gpubench.refusal(*JOB, "--from=cpu.json")
    (tmp_path / "run.json").write_text(RECORDED.read_text().replace('"trip_pinned"', '"other"'))
    assert "lacks the ceiling trip_pinned" in gpubench.refusal(*JOB, "--from=run.json")
    assert "would replace" in gpubench.refusal(*JOB, "--from=run.json", "--json=run.json")
    assert "would replace" in gpubench.refusal("--gpu-from=run.json", "--json=run.json")


def test_a_recorded_gpu_races_the_live_cpu(gpubench, plot, tmp_path):
    done = gpubench(
        BORROWED, "--filter=histc", "--sizes=1e2..1e5", "--max-time=3", "--json=run.json"
    )
    assert "recorded cuda" in done.stdout
    assert "On that GPU's own CPU" in done.stdout
    assert "--gpu-from" not in done.stderr
    run = json.loads((tmp_path / "run.json").read_text())
    assert {row["target"] for row in run["benchmarks"]} == {"cpu"}
    saved = {
        row["name"]: row["real_time"] for row in json.loads(RECORDED.read_text())["benchmarks"]
    }
    borrowed = run["gpubench"]["recorded_gpu"]["rows"]
    assert [row["real_time"] for row in borrowed] == [saved[row["name"]] for row in borrowed]
    lines = gpubench("report", "run.json", "--format=csv").stdout.splitlines()
    assert sum("NVIDIA" in line for line in lines) == len(borrowed) == 32
    plot("run.json", "-o", "out.svg")
    assert "(recorded)" in (tmp_path / "out.svg").read_text()


def test_a_job_that_was_not_recorded_gets_a_command_that_estimates_it(gpubench):
    job = ("--filter=histc", "--sizes=1000", "--param=bins=7")
    command = gpubench.refusal(BORROWED, *job).rpartition("gpubench ")[2].split()
    assert {"--bytes-in=4000", "--bytes-out=56", "--dtype=f32"} < set(command)
    assert "RTX 4070" in gpubench(*command).stdout


def test_recorded_rows_alone_are_no_run(gpubench):
    nothing = ("--filter=histc", "--sizes=1e5", "--max-memory=1KB", "--no-ceilings")
    assert "nothing could be run" in gpubench(BORROWED, *nothing, status=2).stderr


def test_no_refine_measures_only_the_sweep(gpubench):
    sweep = ("--filter=histc", "--sizes=10,1e6", "--no-ceilings", "--no-refine")
    (crossover,) = gpubench.json(*sweep)["gpubench"]["crossovers"]
    assert [one["size"] for one in crossover["standings"]] == [10, 10**6]
    assert all("rematches" not in one for one in crossover["standings"])


def test_the_error_script_counts_every_host_to_host_row(gpubench, tmp_path):
    script = Program([sys.executable, ROOT / "scripts" / "prediction_error.py"], tmp_path)
    lines = script(RECORDED, "--gpubench", gpubench.command[0]).stdout.splitlines()
    misses = sum(line.startswith("| histc | ") and line.count("|") == 7 for line in lines)
    assert lines[4].startswith(f"| All regular workloads | {16 - misses} of 16")
