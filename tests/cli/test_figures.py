import shutil
import sys

from conftest import ROOT, Program


def check(root, gpubench, **options):
    script = Program([sys.executable, root / "scripts" / "figures.py"], gpubench.folder)
    return script("--check", "--gpubench", gpubench.command[0], **options)


def test_the_manuals_tables_agree_with_the_results(gpubench):
    assert check(ROOT, gpubench).stderr == ""


def test_an_edited_table_is_noticed(gpubench, tmp_path):
    for folder in ("scripts", "results", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    readme = (ROOT / "README.md").read_text()
    (tmp_path / "README.md").write_text(
        readme.replace("| In pinned memory | ", "| In pinned memory | 1", 1)
    )
    assert "README.md disagrees" in check(tmp_path, gpubench, status=1).stderr
