"""Users' programs, built against the installed tree."""

import re
from pathlib import Path

import pytest

from conftest import CPU_VARIANTS, EXAMPLES, ROOT, cached, configure, output_of, verdicts_of


@pytest.mark.parametrize("cuda", ["ON", "OFF"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_the_whole_command_line(build, name, cuda):
    program = build(name, cuda)
    (workload,) = program.json("list")["workloads"]
    assert (workload["name"], workload["variants"]) == (name, [*CPU_VARIANTS, "cuda"])

    run = program.json("--sizes=1,9,1e4", "--quick", "--benchmark_out=run.json")
    assert [row["variant"] for row in run["benchmarks"]] == CPU_VARIANTS * 3
    assert all("of the serial variant's" in row["check"] for row in run["benchmarks"])
    assert [crossover["challenger"] for crossover in run["gpubench"]["crossovers"]] == ["openmp"]
    assert run["gpubench"]["machine"]["optimised"]
    assert ("has no CUDA" in run["gpubench"]["machine"]["why_no_gpu"]) == (cuda == "OFF")

    assert set(verdicts_of(program.json("compare", "run.json", "run.json")).values()) == {"same"}
    assert "NVIDIA" in program("predict", "--bytes-in=1MB", "--from=results/all.json").stdout


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_the_stencil_computes_what_it_says(build, steps):
    numpy = pytest.importorskip("numpy")
    heat = build("heat", "OFF")
    heat.quick("--sizes=900", f"--param=steps={steps}", "--save-input=in", "--save-output=out")
    (plate,) = map(numpy.load, (heat.folder / "in").iterdir())
    for _ in range(steps):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    (result,) = (heat.folder / "out").glob("*openmp-tuned*")
    numpy.testing.assert_allclose(numpy.load(result), plate, rtol=1e-5)


def test_the_tutorial_shows_the_very_code():
    tutorial = (ROOT / "docs" / "own-kernel.md").read_text()
    shown = re.findall(r"\]\(\.\./(examples/\S+)\):\n\n```\w+\n(.*?)```", tutorial, re.DOTALL)
    assert {name.split("/")[-1] for name, _ in shown} == {"softplus.cu", "CMakeLists.txt"}
    for name, code in shown:
        assert code == (ROOT / name).read_text(), name


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_verified_crossovers_on_a_gpu(on_gpu, name):
    run = on_gpu(name).json("--require-gpu", "--sizes=1e2..1e7", "--no-refine")["gpubench"]
    assert run["failed"] == run["skipped"] == []
    challengers = [crossover["challenger"] for crossover in run["crossovers"]]
    assert challengers == ["openmp", "gpu-resident", "gpu-pinned", "gpu-pageable", "gpu-staged"]


def test_the_copier_works_without_the_harness(prefix, tmp_path, request):
    if not cached("CMAKE_CUDA_COMPILER") or cached("GPUBENCH_CUDA") == "OFF":
        pytest.skip("needs the CUDA Toolkit")
    toolkit = Path(cached("CMAKE_CUDA_COMPILER")).parents[1]
    settings = (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCUDAToolkit_ROOT={toolkit}")
    configure(ROOT / "examples" / "staged_copy", tmp_path, *settings)
    output_of(cached("CMAKE_COMMAND"), "--build", tmp_path)
    assert b"benchmark" not in (tmp_path / "copy_rates").read_bytes()
    source = ROOT / "examples" / "staged_copy" / "copy_rates.cpp"
    host = cached("CMAKE_CUDA_HOST_COMPILER") or cached("CMAKE_CXX_COMPILER")
    as_in_the_manual = ("-Xcompiler=-fopenmp", "-I", prefix / "include", "-x", "cu", "-ccbin", host)
    output_of(toolkit / "bin" / "nvcc", *as_in_the_manual, "-c", source, "-o", tmp_path / "cu.o")

    program = request.getfixturevalue("with_gpu")
    program.command = [str(tmp_path / "copy_rates")]
    assert re.findall(r"^ *(\d+) MB", program().stdout, re.MULTILINE) == ["4", "40", "400"]
