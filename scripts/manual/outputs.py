"""Real output for the manual: a report of the main job, and the text files in results/."""

import re
from pathlib import Path

from manual.results import RESULTS, output_of

TEXTS = ("why", "model")
TABLES = ("fixes", "uploads", "models", "repeats", "why-cost", "why-memory")


def fenced(text: str) -> str:
    return f"```text\n{text.strip()}\n```\n"


def lines_about(answer: str, *labels: str) -> str:
    """Its headline, and the lines with those labels, without any code to paste."""
    answer = re.sub(r"^ {6}.*\n", "", answer, flags=re.MULTILINE)
    headline, *lines = re.split(r"\n(?=  [A-Z])", answer.strip())
    return "\n".join([headline, *(one for one in lines if one.lstrip().startswith(labels))])


def blocks(program: Path) -> dict[str, str]:
    table, _, answer = output_of(program, "report", "results/histc.json").rpartition("\n\n")
    texts = {name: (RESULTS / f"{name}.txt").read_text() for name in TEXTS}
    return {
        "main_table": fenced(table),
        "main_answer": fenced(answer),
        "main_brief": fenced(lines_about(answer, "Data already")),
        "why_brief": fenced(texts["why"].split("\n\n")[1]),
        "model_brief": fenced(lines_about(texts["model"], "Use a CUDA graph")),
        "why-trials": (RESULTS / "why-trials.md").read_text().splitlines(keepends=True)[0],
        **{name: fenced(text) for name, text in texts.items()},
        **{name: (RESULTS / f"{name}.md").read_text() for name in TABLES},
    }
