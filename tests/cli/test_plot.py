import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from conftest import RECORDED, RESULTS, ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from gpubench.plotting.figure import draw_curves, groups_in
from gpubench.plotting.history import draw_history
from gpubench.plotting.overview import draw_overview
from gpubench.plotting.panels import phases_of
from gpubench.plotting.reading import load
from gpubench.plotting.roofline import draw_roofline

ALL = RESULTS / "all.json"


def draw(*runs):
    return draw_curves(groups_in(list(runs)))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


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
    run = load(tmp_path / "run.json")
    series = run.series
    assert [one.title for one in series] == ["intensity f32, size 100", "intensity f32, size 1000"]
    assert [len(one.crossovers) for one in series] == [1, 1]
    times = draw(run).axes[0]
    assert times.get_xlabel() == draw_overview([run]).axes[0].get_xlabel() == "ops"
    assert list(times.lines[0].get_xdata()) == [1, 4, 16, 64, 256, 1024]


def test_machines_are_overlaid_and_named(gpubench, tmp_path):
    gpubench.quick("--filter=histc", "--sizes=10,100", "--json=run.json")
    runs = load(RECORDED), load(tmp_path / "run.json")
    figure = draw(*runs)
    assert len(figure.axes) == 2
    (legend,) = figure.subfigs[0].legends
    assert [text.get_text() for text in legend.texts] == [str(run.hardware) for run in runs]
    drawn = [list(line.get_ydata()) for line in figure.axes[0].lines]
    assert all(list(run.series[0].curve_of("cpu").values()) in drawn for run in runs)


def test_the_overview_has_a_bar_for_each_lead():
    (axes,) = draw_overview([load(ALL)]).axes
    crossovers = json.loads(ALL.read_text())["gpubench"]["crossovers"]
    assert len(axes.get_yticks()) == len({(one["workload"], one["dtype"]) for one in crossovers})
    starts = {line.get_xdata()[0] for line in axes.lines if line.get_linewidth() == 5}
    leads = (span for one in crossovers for span in one["ranges"] if span["lead"] == "ahead")
    assert starts == {span["from"] for span in leads} != set()


def test_the_pictures_and_the_summary_agree_on_the_best_speed_ups(gpubench):
    report = gpubench("report", ALL, "--verbose").stdout
    lines = report.split("Summary: ")[1].split("\n\n")[0].splitlines()
    printed = {tuple(words[:2]): words[-2] for words in map(str.split, lines) if len(words) > 2}
    for series in load(ALL).series:
        (resident,) = (pair for pair in series.crossovers if pair.challenger == "gpu-resident")
        rounded = float(printed[series.workload, series.dtype].removesuffix("x"))
        assert resident.best_speedup == pytest.approx(rounded, rel=0.05)


def test_the_roofline_has_the_files_rates_and_ceilings():
    run = json.loads(ALL.read_text())
    lines = {line.get_label(): line for line in draw_roofline([load(ALL)]).axes[1].lines}
    row = [
        one
        for one in run["benchmarks"]
        if one["name"].startswith("gemm/f64") and one["timer"] == "compute"
    ][-1]
    assert lines["gemm f64"].get_ydata()[0] == pytest.approx(row["flops_per_second"])
    roof = next(line for label, line in lines.items() if label.startswith("f32 peak"))
    assert roof.get_ydata()[-1] == run["gpubench"]["ceilings"]["gpu_f32"]["value"]


def dated(folder, name, date, factor=1, **context):
    run = json.loads(RECORDED.read_text())
    run["context"].update(date=date, **context)
    for row in run["benchmarks"]:
        row["real_time"] *= factor
    (folder / name).write_text(json.dumps(run))
    return folder / name


def test_history_is_in_order_of_time_with_a_step_for_each_commit(plot, tmp_path):
    files = [
        dated(tmp_path, "a.json", "2026-03-02T10:00:00+00:00", 4),
        dated(tmp_path, "b.json", "2026-03-01T23:00:00-05:00", 3, commit="bbbb"),
        dated(tmp_path, "c.json", "2026-03-02T01:00:00+00:00", 1, commit="0123456789abcdef"),
        dated(tmp_path, "d.json", "2026-03-02T05:00:00+00:00", 2, commit="0123456789abcdef"),
    ]
    times, crossovers = draw_history([load(file) for file in files]).axes
    labels = [label.get_text() for label in times.get_xticklabels()]
    assert labels == ["2026-03-02 0123456789", "2026-03-01 bbbb", "2026-03-02"]
    (serial,) = (line for line in times.lines if line.get_label() == "serial")
    recorded = load(RECORDED).series[0].curve_of("serial")[10**8]
    assert list(serial.get_ydata()) == pytest.approx([recorded * k for k in (1.5, 3, 4)])
    assert "GPU resident" in [line.get_label() for line in crossovers.lines]
    assert plot("--history", *files, "-o", "history.png").stderr == ""


def test_history_needs_dates(plot, tmp_path):
    file = dated(tmp_path, "undated.json", "last week")
    assert "undated.json' has no date" in plot.refusal("--history", file, "-o", "history.png")


def test_the_page_is_self_contained_with_verdicts_first(plot, tmp_path):
    plot(ALL, "--workload=gemm", "-o", "out.html")
    page = Page(tmp_path / "out.html")
    crossovers = json.loads(ALL.read_text())["gpubench"]["crossovers"]
    for one in (one for one in crossovers if one["workload"] == "gemm"):
        assert page.text.index(one["sentence"]) < page.text.index("Plots and tables")
    links = [
        value for _, named in page.tags for key, value in named.items() if key in ("src", "href")
    ]
    types = {one["dtype"] for one in crossovers if one["workload"] == "gemm"}
    assert len(links) == 2 + len(types) > 3  # the overview, the roofline, and each type
    assert all(link.startswith("data:image/svg+xml") for link in links)


def test_the_bars_add_up_to_the_whole_call():
    (series,) = load(RECORDED).series
    _, parts = phases_of(series)
    totals = series.curve_of("gpu-pinned")
    assert {size: sum(one) for size, one in parts.items()} == pytest.approx(totals)
    assert parts[10][-1] > totals[10] / 2  # launching and waiting


def test_the_page_opens_with_the_answers_and_explains_itself(gpubench, plot, tmp_path):
    sweep = ("--filter=histc", "--sizes=10,3e5", f"--gpu-from={RECORDED}")
    gpubench.quick(*sweep, "--json=run.json")
    plot("run.json", "-o", "out.html")
    page = Page(tmp_path / "out.html")
    (answer,) = json.loads((tmp_path / "run.json").read_text())["gpubench"]["answers"]
    order = (answer["headline"], "GPU pinned (recorded)", "malloc or NumPy", "as torch.histc")
    places = [page.text.index(words) for words in order]
    assert places == sorted(places)
    plot(RECORDED, "-o", "kept.html")
    cells = [found.get("class") for tag, found in Page(tmp_path / "kept.html").tags if tag == "td"]
    assert cells[:4] == ["wins", "wins", "wins", "loses"]
    assert re.search(r"s \*.*\^\d", page.text)
    assert "s +" in Page(tmp_path / "kept.html").text


def test_the_page_leads_with_a_grid_of_the_advice(gpubench, plot, tmp_path):
    run = json.loads(gpubench("report", RECORDED, "--format=json").stdout)
    (answer,) = run["gpubench"]["answers"]
    ranges = (("cpu", 10, 3000), ("either", 3000, 10**5), ("gpu", 10**5, 10**7))
    answer["advice"] = [{"data": "ordinary", "use": u, "from": a, "to": b} for u, a, b in ranges]
    (tmp_path / "run.json").write_text(json.dumps(run))
    plot("run.json", "-o", "out.html")
    text = "".join(Page(tmp_path / "out.html").text.split())
    grid = "101001e31e41e51e61e7" + "histcf32" + 3 * "CPU" + "either" + 3 * "GPU"
    assert text.index("ordinarymemory") < text.index(grid) < text.index("histcf32:use")


def test_a_series_with_one_side_is_shown_beside_the_others(gpubench, plot, tmp_path):
    rows = "--benchmark_filter=histc|fill.*serial"
    own = gpubench.json("--filter=histc|fill", "--sizes=10,100", "--quick", rows)
    (tmp_path / "run.json").write_text(json.dumps(own))
    plot("run.json", "-o", "out.html")
    text = Page(tmp_path / "out.html").text
    assert text.index("fill f64: only serial was timed") < text.index("only serial timed")
    axes = draw_overview([load(tmp_path / "run.json")]).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["fill f64", "histc f32"]
    assert "only serial timed" in [words.get_text() for words in axes.texts]


def test_pictures_go_by_the_times_from_turns(tmp_path):
    run = json.loads(RECORDED.read_text())
    run["benchmarks"][0]["refined"] = {"real_time": 7, "ci_low": 6, "ci_high": 8}
    (tmp_path / "run.json").write_text(json.dumps(run))
    assert load(tmp_path / "run.json").series[0].curve_of("serial")[10] == pytest.approx(7e-9)


def test_the_page_says_what_was_left_out(gpubench, plot, tmp_path):
    arguments = (
        "--filter=histc",
        "--sizes=7,10",
        "--variants=serial,cuda",
        f"--gpu-from={RECORDED}",
    )
    gpubench.quick(*arguments, "--json=run.json")
    plot("run.json", "-o", "out.html")
    text = Page(tmp_path / "out.html").text
    for words in ("histc f32 cuda at 7", "serial variant alone", "GPU pinned (recorded)"):
        assert words in text


def test_text_stays_text_in_the_page(plot, hostile, tmp_path):
    plot(hostile, "-o", "hostile.html")
    plot(RECORDED, "-o", "plain.html")
    page, plain = Page(tmp_path / "hostile.html"), Page(tmp_path / "plain.html")
    assert [tag for tag, _ in page.tags] == [tag for tag, _ in plain.tags]
    assert "<script>alert(1)</script>" in page.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_again_on_windows(tmp_path, encoding):
    (tmp_path / "run.json").write_bytes(RECORDED.read_text().replace("\n", "\r\n").encode(encoding))
    assert load(tmp_path / "run.json").series == load(RECORDED).series


def test_every_recorded_run_opens():
    runs = [path for path in RECORDED.parent.glob("*.json") if path.stem != "machine"]
    assert runs
    assert all(load(path).series for path in runs)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "is empty"),
        (lambda text: "[" * 100_000, "nested"),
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


def test_a_python_without_matplotlib_hands_over_to_the_systems(plot, tmp_path):
    if subprocess.call(["/bin/sh", "-c", "/usr/bin/python3 -c 'import matplotlib'"]):
        pytest.skip("the system's Python has no matplotlib")
    plot.command.insert(1, "-SE")  # hides the packages from this one alone
    plot(RECORDED, "-o", "out.png")
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "matplotlib.py").write_text("raise ImportError")
    plot.environment["PYTHONPATH"] = str(tmp_path)
    assert "has no matplotlib" in plot.refusal(RECORDED, "-o", "out.png")


def test_a_bad_output_gets_one_line(plot):
    assert ".png, .svg, .pdf" in plot.refusal(RECORDED, "-o", "out.gif")
    assert "counts operations" in plot.refusal(RECORDED, "--roofline", "-o", "out.png")
    assert "leave out --overview" in plot.refusal(RECORDED, "--overview", "-o", "out.html")
    assert "cannot write" in plot.refusal(RECORDED, "-o", "missing/out.png")
    assert "choose from histc" in plot.refusal(RECORDED, "--workload=fill", "-o", "out.png")
