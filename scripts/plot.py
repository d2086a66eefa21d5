#!/usr/bin/env python3
"""gpubench-plot, where the Python package is not installed."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from gpubench.plotting.command import main, refuse

SYSTEM_PYTHON = Path("/usr/bin/python3")


def require_matplotlib() -> None:
    """Packages install it for the system's Python, which need not be the first on PATH."""
    if find_spec("matplotlib"):
        return
    scripts = Path(__file__).resolve().parent
    if os.access(SYSTEM_PYTHON, os.X_OK):
        probe = [str(SYSTEM_PYTHON), "-c", "import gpubench.plotting.page"]
        if subprocess.call(probe, cwd=scripts, stderr=subprocess.DEVNULL) == 0:
            os.execl(SYSTEM_PYTHON, SYSTEM_PYTHON, *sys.argv)
    refuse(f"{sys.executable} has no matplotlib; install it, or run this with a Python that has")


if __name__ == "__main__":
    require_matplotlib()
    main()
