"""scipy.ndimage."""

from functools import partial
from typing import Any

from gpubench.porting.cupy_modules import cupy_scipy
from gpubench.porting.ports import Function


def morphology(name: str, *arguments: Any, **keywords: Any) -> Any:
    """CuPy's repeats only by brute force, which gives the same result."""
    return getattr(cupy_scipy("ndimage"), name)(*arguments, **keywords | {"brute_force": True})


GAPS: dict[str, Function] = {
    f"scipy.ndimage.binary_{name}": partial(morphology, f"binary_{name}")
    for name in ("erosion", "dilation", "opening", "closing")
}
