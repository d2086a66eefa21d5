import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build"))
RESULTS = ROOT / "results"
RECORDED = ROOT / "tests" / "data" / "histc-run.json"  # of the main job, on an H200
CPU_VARIANTS = ["serial", "openmp", "openmp-tuned"]
EXAMPLES = {"softplus": ROOT / "examples" / "minimal", "heat": ROOT / "examples" / "stencil"}
HOSTILE = '=cmd|<script>alert(1)</script> *b* [a](http://x.example) @me \x1b[2J\n# "h" $x$'


def reject_constant(name):
    raise ValueError(f"{name} is not JSON")


def strict_json(text):
    return json.loads(text, parse_constant=reject_constant)


def cached(name):
    """A variable of the build's CMake cache; empty if it is unset or was not found."""
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found and not found[1].endswith("NOTFOUND") else ""


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(source, folder, *settings):
    """With the compilers of the build under test, and for the same GPUs."""
    keys = ("CMAKE_CXX_COMPILER", "CMAKE_CUDA_HOST_COMPILER", "CMAKE_CUDA_ARCHITECTURES")
    inherited = [f"-D{key}={cached(key)}" for key in keys if cached(key)]
    output_of(cached("CMAKE_COMMAND"), "-S", source, "-B", folder, *inherited, *settings)


def verdicts_of(comparison):
    return {row["name"]: row["verdict"] for row in comparison["rows"]}


def plain_environment():
    """Without the user's own settings, and with few threads, as tests run side by side."""
    settings = ("OMP_THREAD_LIMIT", "BENCHMARK_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    return {**kept, "OMP_NUM_THREADS": "2"}


class Program:
    """Runs in a scratch folder, by default with any GPU hidden."""

    def __init__(self, command, folder):
        self.command = [str(part) for part in command]
        self.folder = folder
        self.environment = {**plain_environment(), "CUDA_VISIBLE_DEVICES": ""}

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, **pipes)

    def __call__(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(timeout=300)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(process.args, status, out, err)

    def quick(self, *arguments, **options):
        return self(*arguments, "--benchmark_dry_run", **options)

    def json(self, *arguments, **options):
        return strict_json(self(*arguments, "--json=-", **options).stdout)

    def rows(self, *arguments):
        return self.json(*arguments, "--benchmark_dry_run")["benchmarks"]

    def require(self, workload):
        (found,) = self.json("list", f"--filter=^{workload}$")["workloads"]
        if "serial" in found["unavailable"]:
            pytest.skip(found["unavailable"]["serial"])

    def refusal(self, *arguments, **options):
        done = self(*arguments, status=2, **options)
        assert done.stdout == ""
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr


@pytest.fixture
def gpubench(tmp_path):
    return Program([BUILD / "gpubench"], tmp_path)


@pytest.fixture
def faulty(tmp_path):
    return Program([BUILD / "tests" / "gpubench_faulty"], tmp_path)


@pytest.fixture
def plot(tmp_path):
    return Program([sys.executable, ROOT / "scripts" / "plot.py"], tmp_path)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed tree that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    output_of(cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def hostile(tmp_path):
    """A run with markup in its names."""
    text = RECORDED.read_text()
    for name in ("histc", "NVIDIA", "every count", "uniform", "With pinned"):
        text = text.replace(f'"{name}', json.dumps(HOSTILE + name)[:-1])
    (tmp_path / "hostile.json").write_text(text)
    return "hostile.json"


@pytest.fixture
def with_gpu(tmp_path):
    program = Program([BUILD / "gpubench"], tmp_path)
    program.environment = plain_environment()
    if not program.json("--filter=fill", "--sizes=1", "--benchmark_dry_run")["gpubench"]["machine"][
        "gpu"
    ]:
        pytest.skip("needs a GPU")
    return program


@pytest.fixture(scope="module")
def build(prefix, tmp_path_factory):
    programs = {}

    def built(name, cuda="ON"):
        if cuda == "ON" and (not cached("CMAKE_CUDA_COMPILER") or cached("GPUBENCH_CUDA") == "OFF"):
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
