"""A built-in workload beside a race, on the same data."""

from gpubench import _core
from gpubench.builtin import input_flags, measure, only
from gpubench.errors import InputsError
from gpubench.inputs import Inputs, arrays_in
from gpubench.listener import Listener

BRIEFLY = ("--quick", "--no-refine", "--transfer=pageable,staged")


def require_suitable(workload: str, inputs: Inputs, listener: Listener) -> None:
    if workload not in _core.workloads():
        raise ValueError(f"against is {workload!r}; choose from {', '.join(_core.workloads())}")
    if not arrays_in(inputs.smallest):
        raise ValueError("against needs inputs that are NumPy arrays")
    with input_flags(arrays_in(inputs.smallest), listener) as files:
        _core.check([only(workload), *files])


def add_built_in(
    results: _core.Results, workload: str, limits: list[str], inputs: Inputs, listener: Listener
) -> None:
    """At each size that the race reached."""
    seen = set()
    for size in results.sizes():
        try:
            arrays = arrays_in(inputs.at(size))
            if arrays[0].size in seen:
                continue
            seen.add(arrays[0].size)
            # Its notices would be of conversions, and of a missing GPU again.
            with input_flags(arrays, listener) as files, listener.quiet():
                results.add_run(measure([only(workload), *BRIEFLY, *limits, *files], listener))
        except (_core.InputError, InputsError) as error:
            listener.notice(f"against is left out at {size}: {error.__cause__ or error}")
        if listener.stopped_by:
            return
