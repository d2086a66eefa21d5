"""What a contest yields."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from peerbench.libraries import Libraries
from peerbench.program import Program


@dataclass(frozen=True)
class Pair:
    """Two times for the same work, in seconds. None if that side cannot run here."""

    case: str
    ours: float | None
    rival: str
    theirs: float | None


Contest = Callable[[Program, Libraries, bool], Iterator[Pair]]


def short(size: int) -> str:
    """As --sizes takes it."""
    digits = str(size)
    if len(digits.rstrip("0")) == 1:
        return f"{digits[0]}e{len(digits) - 1}"
    return f"2^{size.bit_length() - 1}" if size.bit_count() == 1 else digits
