#!/usr/bin/env python3
"""Write the manual's tables from the runs in results/, and draw their pictures.

A table stands between the lines <!-- figures: NAME --> and <!-- end -->.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import folklore, summaries
from manual.results import RESULTS, at_first_types, saved

ROOT = RESULTS.parent
PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
BLOCK = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
PICTURES = {
    "overview": ("all", "--overview"),
    "roofline": ("all", "--roofline"),
    "histc": ("histc",),
    "fill": ("fill",),
}
PREDICTIONS = (("all",), ("all", "--gpu=h200"), ("all-h100",), ("all-h100", "--gpu=h100"))


def output_of(*command: object) -> str:
    words = [str(part) for part in command]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr.strip())
    return done.stdout


def with_first_types(name: str) -> dict[str, object]:
    """A picture of every type would be too crowded for the manual."""
    run = saved(name)
    crossovers = at_first_types(run["gpubench"]["crossovers"])
    own = run["gpubench"] | {"crossovers": crossovers}
    return run | {"benchmarks": at_first_types(run["benchmarks"]), "gpubench": own}


def derive_files(program: Path) -> None:
    scripts = ROOT / "scripts"
    for picture, (run, *view) in PICTURES.items():
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / f"{run}.json"
            source.write_text(json.dumps(with_first_types(run)))
            files = (source, "-o", RESULTS / f"{picture}.png")
            output_of(sys.executable, scripts / "plot.py", *files, *view)
    command = (sys.executable, scripts / "prediction_error.py", "--gpubench", program)
    reports = (output_of(*command, RESULTS / f"{run}.json", *card) for run, *card in PREDICTIONS)
    (RESULTS / "prediction-error.md").write_text("\n".join(reports))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = ROOT / "build" / "gpubench"
    parser.add_argument("--gpubench", type=Path, default=built, help="the program")
    parser.add_argument("--check", action="store_true", help="only fail if a table is out of date")
    arguments = parser.parse_args()
    if not arguments.gpubench.is_file():
        parser.error(f"there is no program at {arguments.gpubench}; build it, or give --gpubench")
    program = arguments.gpubench.resolve()
    if not arguments.check:
        derive_files(program)
    tables = {make.__name__: make() for make in (*summaries.TABLES, *folklore.TABLES)}
    tables["main_job"] = f"```\n{output_of(program, 'report', 'results/histc.json')}```\n"
    for page in PAGES:
        old = page.read_text()
        new = BLOCK.sub(lambda found: found[1] + tables[found[2]] + found[3], old)
        if new != old and arguments.check:
            raise SystemExit(f"{page.name} disagrees with results/; run scripts/figures.py")
        if new != old:
            page.write_text(new)


if __name__ == "__main__":
    main()
