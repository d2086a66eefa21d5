import shutil
import sys

import pytest

from conftest import ROOT, Program


def check(root, gpubench, **options):
    script = Program([sys.executable, root / "scripts" / "figures.py"], gpubench.folder)
    return script("--check", "--gpubench", gpubench.command[0], **options)


def test_the_manuals_tables_agree_with_the_results(gpubench):
    assert check(ROOT, gpubench).stderr == ""


@pytest.mark.parametrize(
    ("edited", "words", "stale"),
    [
        ("README.md", "| In pinned memory | ", "README.md"),
        ("python/gpubench/racing.py", "unit: What a size counts", "python.md"),
        ("schema/result-1.schema.json", "The median time of one call", "json.md"),
    ],
)
def test_a_stale_page_is_noticed(gpubench, tmp_path, edited, words, stale):
    for folder in ("scripts", "results", "docs", "schema", "python"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    (tmp_path / edited).write_text((ROOT / edited).read_text().replace(words, words + "1", 1))
    assert f"{stale} disagrees" in check(tmp_path, gpubench, status=1).stderr
