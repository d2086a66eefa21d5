import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build"))

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join([sys.path[0], os.environ.get("PYTHONPATH", "")])


def values(size, dtype="f8"):
    return (np.random.default_rng(size).random(size) * 100).astype(dtype)


def quick_race(make=values, cpu=np.sum, gpu=None, **keywords):
    from gpubench import race

    return race(make, cpu, gpu, **{"sizes": [100], "quick": True, "max_time": 3, **keywords})


def rows_of(result, variant):
    return [row for row in result.to_dict()["benchmarks"] if row["variant"] == variant]


def reasons(result, key="failed"):
    return {point["variant"]: point["reason"] for point in result.to_dict()["gpubench"][key]}


def words_of(result):
    return " ".join(result.answer.split())


def without_digits(text):
    """A saved time is rounded, which can change the last digit shown."""
    return re.sub(r"[\d.~\s]+", " ", text)


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=600, check=False, **options
    )
