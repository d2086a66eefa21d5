"""What a user sees while a run goes on."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from gpubench.errors import Ending, ending_for


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Python forgets which it has shown whenever a filter changes, as in each verification."""
    show, shown = warnings.showwarning, set()

    def show_new(message: Warning | str, *place: Any, **more: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            show(message, *place, **more)

    warnings.showwarning = show_new
    try:
        yield
    finally:
        warnings.showwarning = show


class Listener:
    """The compiled module calls the methods, between timed calls."""

    def __init__(self, shows_progress: bool | None) -> None:
        if shows_progress is None:
            shows_progress = "ipykernel" in sys.modules or sys.stderr.isatty()
        self.stopped_by: BaseException | None = None  # as a rule, Ctrl-C
        self.aliases: dict[str, str] = {}  # what to call the files that hold a user's arrays
        self._is_quiet = False
        self._said: set[str] = set()
        self._bar: tqdm[Any] = tqdm(
            total=1,
            disable=not shows_progress,
            leave=False,
            mininterval=0.25,
            miniters=0,
            bar_format="{percentage:3.0f}%|{bar:20}| {elapsed} {desc}",
        )

    def close(self) -> None:
        self._bar.close()

    @contextmanager
    def quiet(self) -> Iterator[None]:
        self._is_quiet = True
        try:
            yield
        finally:
            self._is_quiet = False

    def reworded(self, text: str) -> str:
        for file, alias in self.aliases.items():
            text = text.replace(file, alias)
        return text

    def notice(self, text: str) -> None:
        text = self.reworded(text)
        if text not in self._said and not self._is_quiet:
            self._said.add(text)
            self._bar.write(f"gpubench: {text}", file=sys.stderr)

    def steps(self, done: int, total: int) -> None:
        self._bar.n, self._bar.total = done, total

    def progress(self, text: str) -> None:
        self._bar.set_description_str(text, refresh=False)
        self._bar.last_print_n = self._bar.n  # or it would not redraw after going back to 0
        self._bar.update(0)

    def explain(self, error: Exception) -> Ending:
        return ending_for(error)
