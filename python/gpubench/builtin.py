"""The built-in workloads."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpubench import _core
from gpubench.arrays import is_array, to_numpy
from gpubench.command import measure
from gpubench.flags import flags_for
from gpubench.listener import Listener
from gpubench.result import Result, finish

SHIPPED = Path(__file__).parent / "share" / "gpubench"
FOR_THE_COMMAND = re.compile(r"json|verbose|help|version|benchmark_(out.*|format|list_tests)")

Input = ArrayLike | str | os.PathLike[str]


def only(workload: str) -> str:
    return f"--filter=^{re.escape(workload)}$"


def name_of(place: int, given: Input) -> str:
    return str(given) if isinstance(given, str | os.PathLike) else f"inputs[{place}]"


@contextmanager
def input_flags(inputs: Sequence[Input], listener: Listener) -> Iterator[list[str]]:
    """Arrays go through files, and so are converted and checked just as for --input."""
    with TemporaryDirectory(prefix="gpubench-") as folder:
        listener.aliases = {}
        flags = []
        for place, given in enumerate(inputs):
            file = given
            if not isinstance(given, str | os.PathLike):
                file = f"{folder}/{place}.npy"
                np.save(file, to_numpy(given) if is_array(given) else given, allow_pickle=False)
                listener.aliases[file] = name_of(place, given)
            flags.append(f"--input={file}")
        try:
            yield flags
        except _core.InputError as error:
            raise _core.InputError(listener.reworded(str(error))) from None


def run(
    workload: str | None = None,
    *,
    inputs: Sequence[Input] = (),
    params: Mapping[str, object] | None = None,
    progress: bool | None = None,
    **flags: Any,
) -> Result:
    """Measures a built-in workload, or all of them, and gives a `Result`.

    inputs: Arrays or `.npy` files, in the place of generated data.
    params: The workload's settings, as `{"bins": 64}`.
    flags: The command's flags, as `sizes="1e1..1e6"`, `max_time=5` or `quick=True`.

    It runs the command in a process of its own, so it works in a `multiprocessing` child, and stops
    at once on Ctrl-C.
    """
    if isinstance(inputs, np.ndarray | str | os.PathLike):
        raise TypeError("inputs is a list with an entry for each input, as in inputs=[image]")
    for keyword in filter(FOR_THE_COMMAND.fullmatch, flags):
        raise TypeError(f"{keyword} is for the command; use the result's save() or report()")
    if (recorded := flags.get("gpu_from")) and not Path(recorded).exists():
        flags["gpu_from"] = SHIPPED / recorded if (SHIPPED / recorded).exists() else recorded
    words = [
        *([only(workload)] if workload else []),
        *flags_for({"param": params}),
        *flags_for(flags),
    ]
    with closing(Listener(progress)) as listener, input_flags(inputs, listener) as files:
        results = measure([*words, *files], listener)
    results.name_inputs([name_of(*entry) for entry in enumerate(inputs)])
    return finish(results, listener)
