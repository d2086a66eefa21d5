"""CuPy's modules, which are imported only once a function needs them."""

import sys
from importlib import import_module
from typing import Any


def cupy() -> Any:
    return sys.modules["cupy"]


def cupy_scipy(name: str) -> Any:
    return import_module(f"cupyx.scipy.{name}")
