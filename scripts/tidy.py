#!/usr/bin/env python3
"""Runs clang-tidy on the given sources, with the flags of build/, from the repository's root.

Reading headers takes most of its time, so files that the build compiles as one are linted as one.
They are pasted together, since the analyser and several checks pass over included files.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path("build/lint").resolve()
GCC_ONLY = re.compile(
    r' -include .*cmake_pch\.hxx"?| -f\S*(called-once|lifetime-dse|stack-reuse)\S*| --param=\S*'
)
Group = tuple[Path, ...]


def commands_by_group() -> dict[Group, str]:
    """Each without its source, and without the header and flags that only g++ can read.

    A source that is built twice counts only in its first group.
    """
    commands: dict[Group, str] = {}
    seen: set[Path] = set()
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        file = Path(entry["file"])
        names = [str(file)]
        if file.parent.name == "Unity":
            names = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
        sources = (Path(name).resolve() for name in names if name.endswith(".cpp"))
        group = tuple(source for source in sources if source not in seen)
        seen.update(group)
        command = entry["command"].split(" -o ")[0]
        commands.setdefault(group, GCC_ONLY.sub("", command))
    return commands


def pasted(group: Group) -> Path:
    if len(group) == 1:
        return group[0]
    file = FOLDER / "-".join(group[0].relative_to(Path.cwd()).parts)
    # As in the build, each has its own name for that namespace.
    texts = (source.read_text().replace("THIS_FILE", f"file_{source.stem}") for source in group)
    file.write_text("".join(texts))
    return file


def tidy(file: Path, *options: str) -> subprocess.CompletedProcess[str]:
    command = ["clang-tidy-22", "--quiet", "--config-file=.clang-tidy", "-p", str(FOLDER), *options]
    command += ["--extra-arg=-Wno-unknown-warning-option", str(file)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def passes(group: Group) -> bool:
    """A group with findings is linted again file by file, for their true places."""
    # clang-format finds the includes that one file repeats.
    if len(group) > 1 and not tidy(pasted(group), "--checks=-*-duplicate-include").returncode:
        return True
    failures = [done for done in map(tidy, group) if done.returncode]
    print("".join(done.stdout + done.stderr for done in failures), end="")
    return not failures


def main() -> None:
    sources = {Path(name).resolve() for name in sys.argv[1:]}
    commands = {key: line for key, line in commands_by_group().items() if sources & set(key)}
    FOLDER.mkdir(exist_ok=True)
    database = {
        file: {"directory": str(FOLDER), "file": str(file), "command": f'{command} -c "{file}"'}
        for group, command in commands.items()
        for file in (*group, pasted(group))
    }
    (FOLDER / "compile_commands.json").write_text(json.dumps(list(database.values())))
    groups = [*commands, *((source,) for source in sources - set(database))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, sorted(groups, key=len, reverse=True)))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
