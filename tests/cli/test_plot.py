import json
import sys

import pytest

from conftest import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from plotting.figure import draw
from plotting.runs import load

RECORDED = ROOT / "results" / "histc.json"


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_extension_picks_the_format(plot, tmp_path, suffix, start):
    assert plot(RECORDED, "-o", f"out.{suffix}").stderr == ""
    assert (tmp_path / f"out.{suffix}").read_bytes().startswith(start)


def test_the_picture_shows_the_files_figures():
    run = json.loads(RECORDED.read_text())
    times, speedups, split = draw(load(RECORDED)).axes
    serial = [row["real_time"] * 1e-9 for row in run["benchmarks"] if row["variant"] == "serial"]
    assert list(times.lines[0].get_ydata()) == serial
    assert (times.get_xscale(), times.get_yscale()) == ("log", "log")
    rings = [line.get_xdata()[0] for line in speedups.lines if len(line.get_xdata()) == 1]
    assert rings == [one["size"] for one in run["gpubench"]["crossovers"] if one["size"]]
    assert sum(bar.get_height() for bar in split.patches) == pytest.approx(len(serial))


@pytest.mark.parametrize(
    ("arguments", "panels"), [("--sizes=10,1e4", 6), ("--sizes=7 --variants=serial", 3)]
)
def test_a_cpu_only_run_has_no_empty_panel(gpubench, plot, tmp_path, arguments, panels):
    gpubench.quick("--filter=fill|histc|^conv", *arguments.split(), "--json=run.json")
    assert len(draw(load(tmp_path / "run.json")).axes) == panels
    assert plot("run.json", RECORDED, "-o", "out.png").stderr == ""


def test_a_swept_parameter_becomes_the_x_axis(gpubench, tmp_path):
    sweep = ("--filter=intensity", "--sizes=100,1000", "--param=ops=1..1024:x4")
    gpubench.quick(*sweep, "--json=run.json")
    series = load(tmp_path / "run.json")
    assert [one.title for one in series] == ["intensity f32, size 100", "intensity f32, size 1000"]
    assert [len(one.crossovers) for one in series] == [1, 1]
    times = draw(series).axes[0]
    assert times.get_xlabel() == "ops"
    assert list(times.lines[0].get_xdata()) == [1, 4, 16, 64, 256, 1024]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_again_on_windows(tmp_path, encoding):
    (tmp_path / "run.json").write_bytes(RECORDED.read_text().replace("\n", "\r\n").encode(encoding))
    assert load(tmp_path / "run.json") == load(RECORDED)


def test_every_recorded_run_opens():
    runs = [path for path in RECORDED.parent.glob("*.json") if path.stem != "machine"]
    assert runs
    assert all(load(path) for path in runs)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "not complete JSON"),
        (lambda text: text[:999], "not complete JSON"),
        (lambda text: "[]", "not a gpubench result"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer format"),
        (lambda text: text.replace('"real_time": ', '"real_time": -'), "'real_time' is -"),
        (lambda text: text.replace('"format": 1', '"format": "1"'), "'format' is '1'"),
        (lambda text: text.replace('"iteration"', '"Iteration"'), "'run_type' is 'Iteration'"),
        (lambda text: text.replace('"timer"', '"clock"'), "'timer'"),
    ],
)
def test_a_bad_file_gets_one_line(plot, tmp_path, spoil, cause):
    (tmp_path / "bad.json").write_text(spoil(RECORDED.read_text()))
    message = plot.refusal("bad.json", "-o", "out.png")
    assert cause in message
    assert "bad.json" in message


def test_a_bad_output_gets_one_line(plot):
    assert ".png, .svg, .pdf" in plot.refusal(RECORDED, "-o", "out.gif")
    assert "cannot write" in plot.refusal(RECORDED, "-o", "missing/out.png")
    assert "choose from histc" in plot.refusal(RECORDED, "--workload=fill", "-o", "out.png")
