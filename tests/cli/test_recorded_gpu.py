"""--gpu-from: which jobs a recorded row can stand for, and the times between recorded sizes."""

import json
import re

import numpy as np
import pytest

from conftest import RESULTS

ALL = RESULTS / "all.json"
FLAGS = (f"--gpu-from={ALL}", "--variants=serial,cuda", "--benchmark_dry_run")


def borrowed(gpubench, *arguments):
    return gpubench.json(*FLAGS, *arguments)["gpubench"]["recorded_gpu"]["rows"]


def csr_inputs(folder, entries, rows, columns):
    indptr = np.linspace(0, entries, rows + 1).astype("i4")
    arrays = (np.ones(entries), np.arange(entries, dtype="i4") % columns, indptr, np.ones(columns))
    for index, array in enumerate(arrays):
        np.save(folder / f"{index}.npy", array)
    return ["--filter=spmv", *(f"--input={index}.npy" for index in range(4))]


@pytest.mark.parametrize("entries", [10_000, 30_000])
@pytest.mark.parametrize("shape", [(500_000, 500_000), (100, 1000), (1000, 70_000)])
def test_another_sparse_matrix_is_another_job(gpubench, tmp_path, entries, shape):
    message = gpubench.refusal(*FLAGS, *csr_inputs(tmp_path, entries, *shape))
    assert f"its job is {entries // 10}x{entries // 10} " in message
    assert f"this one is {shape[0]}x{shape[1]} " in message


@pytest.mark.parametrize("order", [1000, 3000])
def test_a_sparse_matrix_of_the_recorded_form_is_served(gpubench, tmp_path, order):
    rows = borrowed(gpubench, *csr_inputs(tmp_path, 10 * order, order, order))
    assert [row["shape"] for row in rows] == [[order, order]] * 9


def test_a_batch_may_have_several_axes(gpubench, tmp_path):
    np.save(tmp_path / "a.npy", np.broadcast_to(np.eye(8), (4, 25, 8, 8)))
    assert len(borrowed(gpubench, "--filter=solve", "--input=a.npy")) == 9


@pytest.mark.parametrize("size", ["1e4", "3e4"])
def test_a_workload_that_has_changed_since_is_another_job(gpubench, tmp_path, size):
    run = json.loads(ALL.read_text())
    for row in run["benchmarks"]:
        row["work"]["flops"] *= 2
    (tmp_path / "gpu.json").write_text(json.dumps(run))
    message = gpubench.refusal("--gpu-from=gpu.json", "--filter=intensity", f"--sizes={size}")
    assert "its job is " in message


def test_the_shipped_run_serves_every_workload(gpubench):
    flags = ("--sizes=1e3,1024,1e4", "--dtype=all")
    served = {(row["workload"], row["dtype"]) for row in borrowed(gpubench, *flags)}
    recorded = json.loads(ALL.read_text())["benchmarks"]
    assert served == {(row["workload"], row["dtype"]) for row in recorded}


@pytest.mark.parametrize(("workload", "size"), [("lu", "3e6"), ("gemm", "3e5")])
def test_copies_go_by_bytes_and_the_total_by_its_parts(gpubench, workload, size):
    gpubench.require(workload)
    rows = borrowed(gpubench, f"--filter=^{workload}$", f"--sizes={size}", "--transfer=pinned")
    times = {row["timer"]: row["real_time"] for row in rows}
    uploads = [
        (row["work"]["input_bytes"], row["real_time"])
        for row in json.loads(ALL.read_text())["benchmarks"]
        if re.fullmatch(rf"{workload}/f64/cuda/\d+/h2d/transfer:pinned", row["name"])
    ]
    by_bytes = np.interp(rows[0]["work"]["input_bytes"], *zip(*uploads, strict=True))
    assert times["h2d"] == pytest.approx(by_bytes, rel=1e-3)
    assert times["total"] == pytest.approx(times["h2d"] + times["resident"] + times["d2h"], rel=0.1)
