"""Each page's Python runs, as one script."""

import re
from importlib.util import find_spec

import pytest

from conftest import ROOT, python

# What the README's one line takes for granted.
MODEL = "import gpubench, torch\nmodel = torch.nn.Linear(64, 10)\nresult = "


def code_in(page):
    return "\n".join(
        re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    )


@pytest.mark.parametrize(
    "page",
    list(filter(code_in, [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])),
    ids=lambda page: page.name,
)
def test_the_python_runs(page, tmp_path):
    code = MODEL * (page.name == "README.md") + code_in(page)
    if "torch" in code and not find_spec("torch"):
        pytest.skip("needs PyTorch")
    (tmp_path / "page.py").write_text(f"{code}\nassert result.ok, result.answer\n")
    done = python("page.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
