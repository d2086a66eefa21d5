"""Users' programs, built against the installed tree."""

import re
import shutil

import pytest

from conftest import ROOT, Program, cached, configure, output_of, plain_environment, verdicts_of

EXAMPLES = {"softplus": ROOT / "examples" / "minimal", "heat": ROOT / "examples" / "stencil"}
HAS_CUDA = bool(cached("CMAKE_CUDA_COMPILER")) and cached("GPUBENCH_CUDA") != "OFF"
STRAY = "queues work on another stream"


@pytest.fixture(scope="module")
def build(prefix, tmp_path_factory):
    programs = {}

    def built(name, cuda="ON"):
        if cuda == "ON" and not HAS_CUDA:
            pytest.skip("needs the CUDA Toolkit")
        if (name, cuda) not in programs:
            folder = tmp_path_factory.mktemp(name)
            shutil.copytree(EXAMPLES.get(name, ROOT / "tests" / name), folder / "source")
            settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DGPUBENCH_CUDA={cuda}"]
            configure(folder / "source", folder, *settings)
            output_of(cached("CMAKE_COMMAND"), "--build", folder)
            programs[name, cuda] = folder / name
        return Program([programs[name, cuda]], tmp_path_factory.mktemp("run"))

    return built


@pytest.fixture
def on_gpu(build, request):
    def built(name):
        program = build(name)  # first, so that it is compiled even with no GPU
        request.getfixturevalue("with_gpu")
        program.environment = plain_environment()
        return program

    return built


@pytest.mark.parametrize("cuda", ["ON", "OFF"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_the_whole_command_line(build, name, cuda):
    program = build(name, cuda)
    (workload,) = program.json("list")["workloads"]
    assert (workload["name"], workload["variants"]) == (name, ["serial", "openmp", "cuda"])

    run = program.json("--sizes=1,9,1e4", "--quick", "--benchmark_out=run.json")
    assert [row["variant"] for row in run["benchmarks"]] == ["serial", "openmp"] * 3
    assert all("of the serial variant's" in row["check"] for row in run["benchmarks"])
    assert [crossover["challenger"] for crossover in run["gpubench"]["crossovers"]] == ["openmp"]
    assert run["gpubench"]["machine"]["optimised"]
    assert ("has no CUDA" in run["gpubench"]["machine"]["why_no_gpu"]) == (cuda == "OFF")

    assert set(verdicts_of(program.json("compare", "run.json", "run.json")).values()) == {"same"}
    assert "H200" in program("predict", "--bytes-in=1MB", "--from=results/all.json").stdout


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_the_stencil_computes_what_it_says(build, steps):
    numpy = pytest.importorskip("numpy")
    heat = build("heat", "OFF")
    heat.quick("--sizes=900", f"--param=steps={steps}", "--save-input=in", "--save-output=out")
    (plate,) = map(numpy.load, (heat.folder / "in").iterdir())
    for _ in range(steps):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    (result,) = (heat.folder / "out").glob("*openmp*")
    numpy.testing.assert_allclose(numpy.load(result), plate, rtol=1e-5)


def test_the_tutorial_shows_the_very_code():
    tutorial = (ROOT / "docs" / "own-kernel.md").read_text()
    shown = re.findall(r"\]\(\.\./(examples/\S+)\):\n\n```\w+\n(.*?)```", tutorial, re.DOTALL)
    assert {name.split("/")[-1] for name, _ in shown} >= {"softplus.cu", "heat.cu"}
    for name, code in shown:
        assert code == (ROOT / name).read_text(), name


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_verified_crossovers_on_a_gpu(on_gpu, name):
    run = on_gpu(name).json("--require-gpu", "--sizes=1e2..1e7", "--no-refine")["gpubench"]
    assert run["failed"] == run["skipped"] == []
    challengers = [crossover["challenger"] for crossover in run["crossovers"]]
    assert challengers == ["openmp", "gpu-resident", "gpu-pinned", "gpu-pageable"]


@pytest.mark.parametrize(
    ("mistake", "size", "message"),
    [
        ("wrong", 1000, "in 'y', element 17 is 19, expected 18"),
        ("unwritten", 1000, "232 of the 1000 elements of 'y' were never written, from element 768"),
        ("overrun", 1000, "wrote past the end of 'y': to element 1000"),
        ("launch", 1000, "launching a kernel; it needs at least one block"),
        ("default-stream", 1000, STRAY),
        ("default-stream-then-wait", 10**7, STRAY),
        ("own-stream", 1000, STRAY),
        ("unjoined", 1000, "never joins it"),
    ],
)
def test_a_mistake_gets_its_message(on_gpu, mistake, size, message):
    selection = [f"--filter=^{mistake}$", f"--sizes={size}", "--quick"]
    run = on_gpu("mistakes").json(*selection, status=1)
    (failure,) = run["gpubench"]["failed"]
    assert message in failure["reason"]
    assert [row["variant"] for row in run["benchmarks"]] == ["serial"]


def test_a_poisoned_context_loses_no_finished_point(on_gpu):
    run = on_gpu("mistakes").json("--filter=illegal", "--sizes=10..1000", "--quick", status=1)
    points = {(row["variant"], row["size"]) for row in run["benchmarks"]}
    assert points == {("cuda", 10), ("serial", 10), ("serial", 100), ("serial", 1000)}
    assert "bad address" in run["gpubench"]["failed"][0]["reason"]


def test_joining_and_waiting_are_no_mistakes(on_gpu):
    rows = on_gpu("mistakes").rows("--filter=^(joined|waiting)$", "--variants=cuda")
    assert {row["workload"] for row in rows} == {"joined", "waiting"}
