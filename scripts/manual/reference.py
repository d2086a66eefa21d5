"""The pages of docs/reference/, from the program's help, the docstrings and the schema."""

import ast
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from manual.results import ROOT, Entry, output_of, table

COMMANDS = ("why", "predict", "compare", "report", "list", "machine")
PUBLIC = {
    "racing": ["race"],
    "builtin": ["run"],
    "staging": ["upload", "download"],
    "result": ["Result"],
    "findings": ["Record", "Advice", "Finding", "Crossover"],
}
FLAG = re.compile(r"^ +(?:-\w(?: \w+)?, *)?(--[\w-]+(?: \S+)?)  +(.*)", re.MULTILINE)
PARAMETER = re.compile(r"^([a-z_]+(?:, [a-z_]+)*): ", re.MULTILINE)


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def flags_in(help_text: str) -> str:
    """Only the flags and their meanings, as the layout differs between versions of CLI11."""
    found = FLAG.findall(re.sub(r"\n {20,}", "  ", help_text))
    own = (one for one in found if one[0] not in ("--help", "--version"))
    return table(["Flag", "Meaning"], ([f"`{cell(flag)}`", cell(text)] for flag, text in own))


def commands(program: Path) -> Iterator[str]:
    yield "# Commands\n\nDefaults are in brackets.\n"
    yield "## gpubench\n\nMeasures [the workloads](workloads.md).\n"
    yield flags_in(output_of(program, "--help"))
    for name in COMMANDS:
        text = output_of(program, name, "--help")
        yield f"## gpubench {name}\n\n{text.splitlines()[0].strip()}.\n"
        if len(FLAG.findall(text)) > 1:
            yield flags_in(text)
        yield from (f"{one}.\n" for one in re.findall(r"(It (?:also )?takes .*?);", cell(text)))
    yield "## gpubench-plot\n\nDraws result files. In a clone, it is `scripts/plot.py`.\n"
    yield flags_in(output_of(sys.executable, ROOT / "scripts" / "plot.py", "--help"))


def workloads(program: Path) -> Iterator[str]:
    yield "# Workloads\n\nThe first type is the default. [Their rules](../workloads.md) say more.\n"
    found = json.loads(output_of(program, "list", "--json=-"))["workloads"]
    usual = {"serial", "openmp", "openmp-tuned", "cuda"}
    yield table(
        ["Workload", "Computes", "A size counts", "Default sizes", "Types", "Further variants"],
        (
            [
                f"`{one['name']}`",
                cell(one["summary"]).replace("*", r"\*"),
                one["size_means"],
                f"`{one['default_sizes']}`",
                ", ".join(one["dtypes"]),
                ", ".join(f"`{name}`" for name in one["variants"] if name not in usual),
            ]
            for one in found
        ),
    )
    yield table(
        ["Workload", "`--param`, with its default", "Meaning"],
        (
            [f"`{one['name']}`", f"`{name}={default}`", cell(one["param_help"][name])]
            for one in found
            for name, default in one["params"].items()
        ),
    )


def described(node: ast.FunctionDef | ast.ClassDef) -> Iterator[str]:
    """Its docstring, in which a paragraph of "name: meaning" lines becomes a table."""
    for paragraph in (ast.get_docstring(node) or "").split("\n\n"):
        before, *parts = PARAMETER.split(paragraph)
        if before:
            yield f"{before}\n"
        if parts:
            names = (", ".join(f"`{name}`" for name in one.split(", ")) for one in parts[::2])
            yield table(["Name", "Meaning"], zip(names, map(cell, parts[1::2]), strict=True))


def signature(function: ast.FunctionDef) -> str:
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{function.name}({re.sub(r'^self(, )?', '', ast.unparse(function.args))})"


def members(kind: ast.ClassDef) -> Iterator[list[str]]:
    for node in kind.body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            name = node.name if node.decorator_list else signature(node)
            yield [f"`{name}`", cell(ast.get_docstring(node) or "")]


def python(program: Path) -> Iterator[str]:
    yield "# Python\n"
    for module, names in PUBLIC.items():
        source = ast.parse((ROOT / "python" / "gpubench" / f"{module}.py").read_text())
        for node in source.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in names:
                yield f"## {node.name}\n"
                if isinstance(node, ast.FunctionDef):
                    yield f"`gpubench.{signature(node)}`\n"
                yield from described(node)
                if isinstance(node, ast.ClassDef) and (lines := list(members(node))):
                    yield table(["Member", "Meaning"], lines)


def parts_of(field: Entry) -> str:
    """A link to its own section, or the keys that it holds."""
    inner = field.get("items") or field.get("additionalProperties") or field
    inner = inner if isinstance(inner, dict) else field
    name = inner.get("$ref", "").rpartition("/")[2]
    if name and name not in ("dtype", "params", "ceilings"):
        return f"[{name}](#{name})"
    return ", ".join(f"`{key}`" for key in inner.get("properties", ()))


def section(name: str, schema: Entry) -> Iterator[str]:
    yield f"## {name}\n\n{schema.get('description', '')}".rstrip() + "\n"
    keys = defaultdict(list)
    for key, field in schema["properties"].items():
        keys[field["description"]].append(key)
    lines = []
    for meaning, alike in keys.items():
        parts = (parts_of(schema["properties"][key]) for key in alike if key != "gpubench")
        holds = ", ".join(dict.fromkeys(filter(None, parts)))
        lines.append([", ".join(f"`{key}`" for key in alike), cell(meaning), holds])
    yield table(["Field", "Meaning", "Holds"], lines)
    if kinds := schema["properties"].get("kind", {}).get("anyOf"):
        names = (", ".join(f"`{kind}`" for kind in one["enum"]) for one in kinds)
        meanings = (cell(one["description"]) for one in kinds)
        yield table(["`kind`", "Meaning"], zip(names, meanings, strict=True))


def result_file(program: Path) -> Iterator[str]:
    schema = json.loads((ROOT / "schema" / "result-1.schema.json").read_text())
    yield "# The result file\n\nThere is a [JSON Schema](../../schema/result-1.schema.json).\n"
    yield from section("file", schema)
    yield from section("gpubench", schema["properties"]["gpubench"])
    for name, definition in schema["$defs"].items():
        if "properties" in definition:
            yield from section(name, definition)


def pages(program: Path) -> dict[Path, str]:
    makers = {"commands": commands, "workloads": workloads, "python": python, "json": result_file}
    note = "<!-- Written by scripts/figures.py. Edit the code that it is made from. -->\n"
    return {
        ROOT / "docs" / "reference" / f"{name}.md": note + "\n".join(make(program))
        for name, make in makers.items()
    }
