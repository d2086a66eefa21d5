"""The manual's commands run, its links lead somewhere, and the messages that it quotes exist."""

import re
import shlex
import shutil

import numpy as np
import pytest

from conftest import RECORDED, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def commands_in(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    lines = (line for block in blocks for line in block.splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.startswith("gpubench")]


@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(gpubench, plot, tmp_path, page):
    for name in ("image", "signal", "taps"):
        np.save(tmp_path / f"{name}.npy", np.arange(100.0))
    for name in ("train.py", "examples/why/image_entropy.py"):  # whose libraries may be missing
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("sum(range(10**6))\n")
    shutil.copy(shutil.which("true"), tmp_path / "simulate")
    shutil.copy(RECORDED, tmp_path / "run.json")
    for program, *arguments in commands_in(page):
        if any(word.startswith("--filter=^gem") for word in arguments):
            gpubench.require("gemm")
        if arguments[0] == "compare":
            shutil.copy(tmp_path / "run.json", tmp_path / "old.json")
        measures = program == "gpubench" and arguments[0].startswith("--")
        done = (plot if program == "gpubench-plot" else gpubench)(
            *arguments, *["--benchmark_dry_run"] * measures
        )
        assert "gpubench" in done.stderr or done.stdout or (tmp_path / arguments[-1]).exists()


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_in(target), f"{file}#{anchor}"


def test_the_quoted_messages_are_the_programs():
    folders = ("src", "libraries", "reference", "python", "scripts")
    files = (path for folder in folders for path in (ROOT / folder).rglob("*.[chps]*"))
    code = "".join(path.read_text() for path in files if path.suffix != ".pyc" and path.is_file())
    code = re.sub(r'"\s*\n\s*f?"', "", code)  # literals that go on in the next line
    page = (ROOT / "docs" / "troubleshooting.md").read_text()
    first_cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    messages = [message for cell in first_cells for message in re.findall(r"`(.*?)`", cell)]
    assert len(messages) > 20
    assert [message for message in messages if message not in code] == []
