"""The built-in workloads."""

import os
import re

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import gpubench
from conftest import ROOT, python, rows_of, values
from gpubench.installed import VARIABLE, library_files

os.environ["CUDA_VISIBLE_DEVICES"] = ""


def test_keywords_are_the_flags():
    result = gpubench.run(
        "histc",
        sizes=[10, 1e3],
        params={"bins": 64},
        variants=["serial"],
        max_time=5,
        benchmark_dry_run=True,
        require_gpu=False,
    )
    assert result.ok
    assert [row["name"] for row in result.to_dict()["benchmarks"]] == [
        f"histc/f32/serial/{size}/total/bins:64" for size in (10, 1000)
    ]
    assert result.to_dict()["gpubench"]["settings"]["max_time"] == 5


def test_arrays_are_the_inputs(tmp_path, capsys):
    image = np.arange(256, dtype="u2").repeat(2).reshape(16, 32)
    result = gpubench.run("entropy", inputs=[image], quick=True, save_output=tmp_path)
    assert rows_of(result, "serial")[0]["size"] == 512
    assert [np.load(file).item() for file in tmp_path.glob("*serial*.npy")] == [
        pytest.approx(8, abs=1e-13)
    ]
    assert result.to_dict()["gpubench"]["settings"]["inputs"] == ["inputs[0]"]
    assert "converted 'inputs[0]' from u16" in capsys.readouterr().err


@pytest.mark.parametrize("library", ["ml_dtypes", "torch"])
def test_an_input_may_be_in_bfloat16(tmp_path, library):
    module, matrix = pytest.importorskip(library), np.arange(16.0).reshape(4, 4)
    given = (
        module.tensor(matrix, requires_grad=True).bfloat16()
        if library == "torch"
        else matrix.astype(module.bfloat16)
    )
    assert gpubench.run("gemm", inputs=[given], dtype="bf16", quick=True, save_input=tmp_path).ok
    np.testing.assert_array_equal(np.load(tmp_path / "gemm-bf16-a-16.npy"), matrix)


def test_the_shipped_runs_are_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = gpubench.run("histc", sizes="10,1000", quick=True, gpu_from="results/histc.json")
    assert "Data already on the GPU" in result.answer


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"workload": "hist"}, ValueError, "matches no workload"),
        ({"colour": "red"}, ValueError, "is not an option"),
        ({"json": "run.json"}, TypeError, "save"),
        ({"inputs": values(5)}, TypeError, r"inputs=\[image\]"),
        ({"inputs": [np.array(["a"])]}, ValueError, r"inputs\[0\]"),
        ({"inputs": ["missing.npy"]}, ValueError, "missing.npy"),
    ],
)
def test_bad_arguments_raise(keywords, error, words):
    with pytest.raises(error, match=words):
        gpubench.run(**{"workload": "histc", **keywords})


def test_the_command_is_the_program():
    assert python("-m", "gpubench", "--version").stdout.startswith("gpubench 0.")
    assert python("-m", "gpubench", "--sizes=big").returncode == 2


def save_image(file):
    pytest.importorskip("PIL.Image").fromarray(np.zeros((3, 4, 3), "u1")).save(file)


def save_sound(file):
    pytest.importorskip("scipy.io.wavfile").write(file, 8000, np.arange(12, dtype="i2"))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("it's.PNG", save_image),
        ("a.wav", save_sound),
        ("a.csv", lambda file: file.write_bytes(b"\xef\xbb\xbf" + b"1,2,3\r\n" * 4)),
        ("a.npz", lambda file: np.savez(file, values=np.arange(12.0))),
    ],
)
def test_the_line_of_python_for_another_format_works(name, save, tmp_path):
    save(tmp_path / name)
    refused = python("-m", "gpubench", "--filter=entropy", f"--input={name}", cwd=tmp_path)
    assert refused.returncode == 2
    done = python("-c", refused.stderr.partition("in Python: ")[2], cwd=tmp_path)
    assert done.stdout.startswith("entropy "), done.stderr
    assert " 12" in done.stdout


def test_the_answer_as_data():
    result = gpubench.run(
        "histc", sizes="1e1..1e6", gpu_from="results/histc.json", quick=True, threads=2
    )
    for data in ("resident", "ordinary", "pinned"):
        ranges = [one for one in result.advice if one.data == data]
        assert [one.from_ for one in ranges] + [10**6] == [10] + [one.to for one in ranges]
        assert ranges[0].use == ranges[0]["use"] == "cpu"
    resident = next(one for one in result.crossovers if one.challenger == "gpu-resident")
    wins = next(one for one in result.advice if one.use == "gpu")
    assert resident.low <= resident.size <= wins["from"]
    assert result.findings[0].kind == "crossover"
    assert result.findings[0]["outcome"]["break_even"]["size"] == resident.size
    assert all(one.text in " ".join(result.answer.split()) for one in result.findings)


def test_the_peers_script_sets_a_library_beside_a_workload():
    done = python(ROOT / "scripts" / "peers.py", "--filter=^conv", "--rounds=1")
    assert re.search(r"`conv` f64 1e6 \| serial \| .* \| NumPy \| .* \| \d", done.stdout), (
        done.stderr
    )


def test_scipys_openblas_serves_unless_the_user_lists_other_files(monkeypatch):
    pools = threadpool_info() if pytest.importorskip("scipy.linalg") else []
    theirs = [pool["version"] for pool in pools if "/scipy.libs/" in pool["filepath"]]
    if not theirs or "libmkl" in library_files()[VARIABLE]:
        pytest.skip("needs SciPy from PyPI, and no MKL")

    def libraries():
        result = gpubench.run("lu", sizes=[100], quick=True, variants="serial")
        return result.to_dict()["gpubench"]["machine"]["libraries"]

    assert theirs[0].startswith(libraries()["lapack"].removeprefix("OpenBLAS "))
    monkeypatch.setenv(VARIABLE, "/no/such/libscipy_openblas.so")
    assert libraries()["lapack"]
