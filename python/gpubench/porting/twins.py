"""Functions that are raced as copies of themselves: on the GPU, or so that they change nothing."""

import gc
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten
from types import FunctionType, ModuleType
from typing import Any

from gpubench.arrays import Library, is_array
from gpubench.cases import Entry
from gpubench.copying import Array, fingerprint
from gpubench.errors import NotPortedError
from gpubench.porting.cloning import Cloner
from gpubench.porting.ports import Function, Port, for_inference
from gpubench.source import OwnModules, read_source
from gpubench.sparse import is_sparse
from gpubench.tensors import is_module, is_tensor
from gpubench.verify.outcome import Given
from gpubench.verify.values import is_table

BYTES_BETWEEN_COLLECTIONS = 256 << 20
LONGEST_QUOTE = 60


def holds_values(value: Any) -> bool:
    return is_array(value) or is_sparse(value) or is_table(value)


class Snapshot:
    """Of all that a cloner has copied."""

    def __init__(self, cloner: Cloner) -> None:
        copies = [
            new for new in cloner.copies() if not isinstance(new, type | ModuleType | FunctionType)
        ]
        arrays = [new for new in copies if holds_values(new)]
        others = [new for new in copies if not holds_values(new)]
        self._digests = list(map(fingerprint, arrays))
        self._parts = [new.grad for new in arrays if is_tensor(new) and new.is_leaf]
        self._parts += [part for new in others for part in getattr(new, "__dict__", {}).values()]
        self._parts += gc.get_referents(*others)

    def matches(self, later: "Snapshot") -> bool:
        are_same = list(map(id, self._parts)) == list(map(id, later._parts))
        return are_same and self._digests == later._digests


@dataclass
class Twin(Entry):
    """One that keeps a state, as a training step does, starts afresh for each verified call."""

    make_port: Callable[[Mapping[int, Array]], Port] = Port
    is_inference: bool = False

    def __post_init__(self) -> None:
        self._own = OwnModules(self.function)
        self._usual: Function | None = None  # with the user's own weights
        self._port: Port | None = None
        self._watched: tuple[Cloner, Snapshot] | None = None
        self._is_known = False  # whether it keeps a state
        self._bytes_copied = 0

    def function_for(self, given: Given) -> Function:
        if (
            self._usual is not None
            and self._is_known
            and not (self.keeps_state or given.other_weights)
        ):
            return self._usual
        port = self.make_port(given.other_weights)
        cloner = Cloner(self._own, port.change, port.copies_classes)
        function: Function = cloner.clone(self.function)
        if self.is_inference and is_module(function):
            for_inference(function)
        function = port.finish(function, cloner.copies())
        if not given.other_weights:
            self._usual, self._port = function, port
            self._watched = None if self._is_known else (cloner, Snapshot(cloner))
        self._free_earlier_copies(cloner)
        return function

    def after_call(self) -> None:
        if self._watched:
            (cloner, before), self._watched = self._watched, None
            self._is_known, self.keeps_state = True, not before.matches(Snapshot(cloner))

    def why_it_may_differ(self) -> str:
        return self._port.why_it_may_differ if self._port else ""

    def _free_earlier_copies(self, cloner: Cloner) -> None:
        """A function and its globals refer to each other, so only the collector frees them."""
        self._bytes_copied += sum(new.nbytes for new in filter(is_array, cloner.copies()))
        if self._bytes_copied > BYTES_BETWEEN_COLLECTIONS:
            self._bytes_copied = 0
            gc.collect()


class PortedTwin(Twin):
    """The one that `gpu="auto"` makes."""

    def library(self) -> Library:
        """It also moves the user's own objects among the arguments."""
        plain = super().library()  # first, as it says so if the library is not installed
        cloner = self._cloner_of_arguments

        def upload_object(value: Any) -> Any:
            return plain.upload_object(value) if plain.moves(value) else cloner.clone_afresh(value)

        return replace(
            plain,
            moves=lambda value: plain.moves(value) or cloner.opens(value),
            upload_object=upload_object,
        )

    def explained(self, error: Exception) -> Exception | None:
        frames = traceback.walk_tb(error.__traceback__)
        own = [one for one in frames if one[0].f_globals.get("__name__") in self._own]
        if not own:
            return NotPortedError("it", "")
        frame, line = own[-1]
        file, code = read_source(frame.f_code.co_filename, line)
        return NotPortedError(
            f"line {line} of {file}", shorten(code, LONGEST_QUOTE, placeholder=" ...")
        )

    @cached_property
    def _cloner_of_arguments(self) -> Cloner:
        port = self.make_port({})
        return Cloner(self._own, port.change, port.copies_classes)
