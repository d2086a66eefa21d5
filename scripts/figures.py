#!/usr/bin/env python3
"""Write the manual's tables and pictures from results/, and its reference from the code.

A table stands between the lines <!-- figures: NAME --> and <!-- end -->.
"""

import argparse
import re
import sys
from pathlib import Path

from manual import folklore, outputs, reference, summaries
from manual.results import RESULTS, ROOT, output_of, saved

PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
BLOCK = re.compile(r"(<!-- figures: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
PICTURES = {"overview": ("plain", "--overview"), "roofline": ("plain", "--roofline")}


def derive_files(program: Path) -> None:
    scripts = ROOT / "scripts"
    for picture, (run, *view) in PICTURES.items():
        files = (RESULTS / f"{run}.json", "-o", RESULTS / f"{picture}.png")
        output_of(sys.executable, scripts / "plot.py", *files, *view)
    command = (sys.executable, scripts / "prediction_error.py", "--gpubench", program)
    name = saved("plain")["gpubench"]["machine"]["gpu"]["name"]
    cards = [[f"--gpu={key}"] for key in ("h100", "h200") if key in name.lower()]
    reports = (output_of(*command, RESULTS / "plain.json", *card) for card in ([], *cards))
    (RESULTS / "prediction-error.md").write_text("\n".join(reports))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = ROOT / "build" / "gpubench"
    parser.add_argument("--gpubench", type=Path, default=built, help="the program")
    parser.add_argument("--check", action="store_true", help="only fail if a page is out of date")
    arguments = parser.parse_args()
    if not arguments.gpubench.is_file():
        parser.error(f"there is no program at {arguments.gpubench}; build it, or give --gpubench")
    program = arguments.gpubench.resolve()
    if not arguments.check:
        derive_files(program)
    tables = {make.__name__: make() for make in (*summaries.TABLES, *folklore.TABLES)}
    tables |= outputs.blocks(program)
    wanted = reference.pages(program)
    for page in PAGES:
        wanted[page] = BLOCK.sub(lambda at: at[1] + tables[at[2]] + at[3], page.read_text())
    for page, text in wanted.items():
        if page.exists() and page.read_text() == text:
            continue
        if arguments.check:
            raise SystemExit(f"{page.name} disagrees with its source; run scripts/figures.py")
        page.write_text(text)


if __name__ == "__main__":
    main()
