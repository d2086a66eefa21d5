import platform
import re
from pathlib import Path

import pytest

from conftest import BUILD, ROOT, cached, output_of

OPENBLAS_BUILDS = {"pthread": "openblas-pthread", "OpenMP": "openblas-openmp"}


def libraries_in(run):
    return run["gpubench"]["machine"]["libraries"]


@pytest.fixture(params=OPENBLAS_BUILDS)
def with_openblas(request, gpubench):
    """Debian's build with that kind of threads."""
    folder = next(Path("/usr/lib").glob(f"*/{OPENBLAS_BUILDS[request.param]}"), None)
    if not folder or not cached("BLAS_openblas_LIBRARY").startswith("/usr/lib"):
        pytest.skip(f"needs lib{OPENBLAS_BUILDS[request.param]}-dev, and a build from Debian's")
    gpubench.environment["LD_LIBRARY_PATH"] = str(folder)
    gpubench.environment.pop("OPENBLAS_CORETYPE", None)
    gpubench.threading = request.param
    return gpubench


def test_both_builds_of_openblas_verify_and_are_recorded(with_openblas):
    run = with_openblas.json(
        "--filter=axpy|dot|^gem|lu", "--sizes=2e5", "--threads=3", "--benchmark_dry_run"
    )
    assert len(run["benchmarks"]) == 15
    assert libraries_in(run)["blas"].startswith("OpenBLAS 0.3")
    assert libraries_in(run)["blas_threading"] == with_openblas.threading
    assert "library-crippled" not in [one["kind"] for one in run["gpubench"]["warnings"]]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
def test_the_users_kernel_is_respected_and_warned_of(with_openblas):
    with_openblas.environment["OPENBLAS_CORETYPE"] = "Nehalem"
    done = with_openblas.quick("--filter=^gem", "--sizes=100", "--verbose")
    assert ", Nehalem)" in done.stdout
    if "baseline" not in done.stdout:
        assert done.stdout.count("Warning: OpenBLAS runs its Nehalem kernels") == 2
        assert done.stderr.count("unset OPENBLAS_CORETYPE") == 1
        assert "gemm f64 !" in done.stdout


def test_a_library_that_does_not_load_is_listed_and_skipped(with_openblas, tmp_path):
    (tmp_path / "libopenblas.so.0").touch()
    with_openblas.environment["LD_LIBRARY_PATH"] = str(tmp_path)
    assert re.search("unavailable +serial: ", with_openblas("list", "--filter=dot").stdout)
    run = with_openblas.json(
        "--filter=dot|fill", "--sizes=10", "--variants=serial", "--benchmark_dry_run"
    )
    assert [row["workload"] for row in run["benchmarks"]] == ["fill"]
    assert run["gpubench"]["skipped"][0]["reason"].endswith("install libopenblas-dev")


def test_another_blas_is_loaded_verified_and_recorded(gpubench):
    blis = next(Path("/usr/lib").glob("*/blis-openmp/libblis.so.*"), None)
    if not blis:
        pytest.skip("needs libblis-openmp-dev")
    (gpubench.folder / "my blis.so").symlink_to(blis)
    flags = ("--filter=axpy|dot|^gem|lu", "--sizes=2e5", "--blas=my blis.so")
    run = gpubench.json(*flags, "--benchmark_dry_run")
    assert len(run["benchmarks"]) == 12
    assert libraries_in(run)["blas"].startswith("BLIS ")
    assert libraries_in(run)["blas_threading"] == "OpenMP"
    on_cpu = [one for one in run["gpubench"]["skipped"] if one["variant"] != "cuda"]
    assert {one["workload"] for one in on_cpu} == {"lu"}
    assert all(one["reason"].endswith("such as OpenBLAS or MKL") for one in on_cpu)


def test_a_lapack_is_not_taken_for_the_blas_that_it_calls(with_openblas):
    lapack = next(Path("/usr/lib").glob("*/lapack/liblapack.so.3"), None)
    if not lapack:
        pytest.skip("needs liblapack3")
    run = with_openblas.json("--filter=^lu", "--sizes=9", f"--blas={lapack}", "--benchmark_dry_run")
    assert libraries_in(run)["lapack"].startswith(f"{lapack} on OpenBLAS")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--filter=dot --blas=absent.so", "absent.so"),
        ("--filter=dot --blas=empty.so", "empty.so"),
        ("--filter=dot --blas=libm.so.6", "cblas_dgemm"),
        ("--filter=dot --blas=", "--blas"),
        ("--filter=fill --blas=libm.so.6", "none of the selected variants loads a BLAS"),
        ("machine --blas=absent.so", "absent.so"),
    ],
)
def test_a_file_that_is_no_blas_is_refused(gpubench, arguments, cause):
    (gpubench.folder / "empty.so").touch()
    assert cause in gpubench.refusal(*arguments.split())


@pytest.mark.parametrize("length", [10, 100, 1000, 4096, 8192])
@pytest.mark.parametrize("name", ["lib/libcut.so", "libcut.so"])
def test_a_library_that_is_cut_short_is_refused(gpubench, tmp_path, name, length):
    whole = (BUILD / "tests" / "libfake_openblas.so").read_bytes()
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libcut.so").write_bytes(whole[:length])
    gpubench.environment["LD_LIBRARY_PATH"] = str(tmp_path / "lib")
    message = gpubench.refusal("--filter=dot", f"--blas={name}")
    assert re.search(r"libcut\.so( is cut short|: file too short|: cannot read)", message)


def test_the_builds_own_library_may_be_cut_short_too(with_openblas, tmp_path):
    with Path(with_openblas.environment["LD_LIBRARY_PATH"], "libopenblas.so.0").open("rb") as whole:
        (tmp_path / "libopenblas.so.0").write_bytes(whole.read(1 << 20))
    with_openblas.environment["LD_LIBRARY_PATH"] = str(tmp_path)
    assert "is cut short" in " ".join(with_openblas("list", "--filter=dot").stdout.split())


@pytest.mark.parametrize(("major", "outcome"), [(0, "without"), (1, "with")])
def test_highway_must_be_1_0_or_later(tmp_path, major, outcome):
    (tmp_path / "hwy").mkdir()
    (tmp_path / "hwy/highway.h").write_text(f"#define HWY_MAJOR {major}\n#define HWY_MINOR 0\n")
    (tmp_path / "libraries").symlink_to(ROOT / "libraries")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(libraries NONE)\n"
        f'include("{ROOT}/cmake/Libraries.cmake")\n'
    )
    found = [f"-DGPUBENCH_HIGHWAY{part}={tmp_path}" for part in ("", "_SORT", "_HEADERS")]
    output = output_of(cached("CMAKE_COMMAND"), "-S", tmp_path, "-B", tmp_path / "build", *found)
    assert f"Building {outcome} highway" in output
    assert ("older than 1.0" in output) == (major == 0)


@pytest.mark.parametrize("workload", ["axpy", "dot", "lu"])
def test_a_size_past_32_bits_is_skipped_with_the_reason(gpubench, workload):
    message = gpubench.refusal(
        f"--filter={workload}", "--sizes=2^31", "--variants=openmp", "--benchmark_dry_run"
    )
    assert "32-bit interface" in message


def test_fftw_is_recorded_with_its_planning(gpubench):
    gpubench.require("fft")
    run = gpubench.json("--filter=^fft$", "--sizes=64", "--benchmark_dry_run")
    assert libraries_in(run)["fftw"].startswith("FFTW 3.")
    assert all(row["planning_time"] > 0 for row in run["benchmarks"])


def test_the_environment_cannot_bring_in_tf32(with_gpu):
    with_gpu.environment["NVIDIA_TF32_OVERRIDE"] = "1"
    rows = with_gpu.rows("--filter=^gemm|^lu", "--dtype=f32", "--sizes=1e6", "--variants=cuda")
    assert {row["workload"] for row in rows} == {"gemm", "lu"}


def test_tf32_is_a_variant_of_its_own(with_gpu):
    with_gpu.environment["NVIDIA_TF32_OVERRIDE"] = "0"
    flags = ("--filter=^gemm", "--dtype=f32", "--sizes=4e6", "--variants=cuda,cuda-tf32")
    run = with_gpu.json(*flags, "--quick")
    rows = {row["variant"]: row for row in run["benchmarks"]}
    assert [("TF32" in row["check"], "tf32" in row["work"]) for row in rows.values()] == [
        (False, False),
        (True, True),
    ]
    assert "cuda-tf32 has only the precision of TF32" in str(run["gpubench"]["answers"])


def test_a_variant_of_another_type_says_so(gpubench):
    flags = ("--filter=^gemm", "--sizes=10", "--variants=serial,cuda-tf32")
    assert "cuda-tf32 does not exist for these types" in gpubench.quick(*flags).stderr
