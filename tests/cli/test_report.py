import csv
import json

import pytest

from conftest import RECORDED, RESULTS


def test_a_saved_run_has_the_live_tables(gpubench):
    arguments = ("--filter=^fill|^dot", "--sizes=10,1e4", "--no-ceilings", "--max-time=3")
    live = gpubench(*arguments, "--json=run.json").stdout.splitlines()
    saved = gpubench("report", "run.json").stdout.splitlines()
    assert len(saved) == len(live)
    # A time that the file rounded may differ in its last digit.
    assert sum(ours != theirs for ours, theirs in zip(saved, live, strict=True)) <= 3


@pytest.mark.parametrize("path", sorted(RESULTS.glob("*.json")), ids=lambda path: path.name)
def test_every_recorded_run_opens(gpubench, path):
    own = json.loads(path.read_text())["gpubench"]
    words = " ".join(gpubench("report", path, "--verbose").stdout.split())
    assert own["machine"]["gpu"]["name"] in words
    for entry in own["reuse"]:
        assert f" {entry['calls']} call" in words
    assert gpubench("report", path, "--format=markdown").stdout.startswith("# gpubench\n")


def test_a_long_summary_says_which_types_it_leaves_out(gpubench):
    brief = gpubench("report", "results/all.json").stdout
    assert "Not shown: 32 series of other types." in brief
    assert "sort f32" in brief
    assert "sort i64" not in brief
    verbose = gpubench("report", "results/all.json", "--verbose").stdout
    assert "\nsort i64  " in verbose.split("Summary: ")[1]


@pytest.mark.parametrize(("name", "most"), [("histc", 30), ("all", 45), ("plain", 45)])
def test_the_shipped_runs_are_found_and_brief(gpubench, name, most):
    lines = gpubench("report", f"results/{name}.json").stdout.splitlines()
    assert len(lines) <= most
    assert any(line.startswith("histc f32") for line in lines[3:])
    assert name != "histc" or any(line.startswith("histc f32: use the") for line in lines)


def test_several_files_with_a_filter(gpubench):
    arguments = ("report", RECORDED, "results/fill.json", "results/all.json", "--filter=^histc")
    text = gpubench(*arguments).stdout
    assert text.count("histc f32: use the") == text.count("\nCPU: ") == 2
    assert "fill" not in text
    rows = list(csv.DictReader(gpubench(*arguments, "--format=csv").stdout.splitlines()))
    assert {row["workload"] for row in rows} == {"histc"}
    assert {row["file"] for row in rows} == {str(RECORDED), "results/all.json"}


def test_a_long_convolution_points_to_the_fft(gpubench):
    short = ("--filter=^conv", "--sizes=5000", "--variants=serial")
    assert "fftconv" not in gpubench.quick(*short).stdout
    gpubench.quick(*short, "--param=taps=5000", "--json=run.json")
    assert "Change the algorithm: fftconv" in gpubench("report", "run.json").stdout


def test_csv_has_every_row(gpubench):
    rows = csv.DictReader(gpubench("report", RECORDED, "--format=csv").stdout.splitlines())
    saved = json.loads(RECORDED.read_text())["benchmarks"]
    assert [(row["name"], float(row["real_time"])) for row in rows] == [
        (row["name"], row["real_time"]) for row in saved
    ]


def test_text_stays_text_in_csv(gpubench, hostile):
    rows = list(csv.DictReader(gpubench("report", hostile, "--format=csv").stdout.splitlines()))
    assert len(rows) == len(json.loads(RECORDED.read_text())["benchmarks"])
    assert rows[0]["workload"].startswith("'=cmd|<script>")


def test_text_stays_text_in_markdown(gpubench, hostile):
    markdown_it = pytest.importorskip("markdown_it")

    def shape_of(file):
        text = gpubench("report", file, "--format=markdown").stdout
        blocks = markdown_it.MarkdownIt().enable(["table", "strikethrough"]).parse(text)
        inline = [child for block in blocks for child in block.children or []]
        markup = {one.content for one in inline if one.type != "text"}
        return [block.type for block in blocks], markup, "".join(one.content for one in inline)

    blocks, markup, words = shape_of(hostile)
    assert blocks == shape_of(RECORDED)[0]
    assert markup == {"<span>", "</span>"}
    assert "=cmd|<script>alert(1)</script> *b* [a](http" in words


def test_no_control_character_reaches_the_terminal(gpubench, hostile):
    assert gpubench("report", hostile).stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_saved_again_on_windows(gpubench, tmp_path, encoding):
    text = RECORDED.read_text().replace("\n", "\r\n").replace("NVIDIA", "\N{ROCKET}\N{MICRO SIGN}")
    (tmp_path / "run.json").write_bytes(
        (("\ufeff" * encoding.endswith("be")) + text).encode(encoding)
    )
    assert "GPU: \N{ROCKET}\N{MICRO SIGN} H" in gpubench("report", "run.json").stdout


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[:999], "not complete JSON"),
        (lambda text: text + text, "not complete JSON"),
        (lambda text: "[" * 100_000, "nested more than 64 deep"),
        (lambda text: "[]", "not a gpubench result"),
        (lambda text: '{"benchmarks": []}', "not a gpubench result"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer format 2"),
        (lambda text: text.replace('"ci_low": ', '"ci_low": -'), "for benchmarks[0].ci_low"),
        (lambda text: text.replace('"timer"', '"clock"'), "has no benchmarks[0].timer"),
        (lambda text: text.replace('"ns"', '"us"'), "must be ns"),
    ],
)
@pytest.mark.parametrize("command", ["report {}", "predict --flops=1 --from={}", "--gpu-from={}"])
def test_a_bad_file_gets_one_line(gpubench, tmp_path, spoil, cause, command):
    (tmp_path / "bad.json").write_text(spoil(RECORDED.read_text()))
    message = gpubench.refusal(*command.format("bad.json").split())
    assert cause in message
    assert "'bad.json'" in message


def test_a_file_that_cannot_be_read(gpubench, tmp_path):
    assert "No such file" in gpubench.refusal("report", "missing.json")
    assert "Is a directory" in gpubench.refusal("report", ".")
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**31)
    assert "larger than 1 GiB" in gpubench.refusal("report", "huge.json")
