"""What a run found."""

import base64
import html
import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gpubench import _core
from gpubench.errors import SignalExit
from gpubench.findings import Advice, Crossover, Finding, crossovers_in, in_answers
from gpubench.listener import Listener
from gpubench.plotting.files import FORMATS, write_whole
from gpubench.plotting.reading import run_in


@dataclass(frozen=True, repr=False)
class Result:
    """What `race` and `run` give. A notebook shows its answer, with the plot.

    answer: What to do and why, in a few lines.
    ok: Whether something was measured, and no point failed.
    """

    answer: str
    ok: bool
    _json: str = field(repr=False)
    _brief: str = field(repr=False)
    _verbose: str = field(repr=False)

    def __repr__(self) -> str:
        return self.answer

    @property
    def advice(self) -> list[Advice]:
        """A list of `Advice`. It is empty with no GPU."""
        return in_answers(Advice, self.to_dict()["gpubench"], "advice")

    @property
    def findings(self) -> list[Finding]:
        """A `Finding` for each line of the answer under its headline."""
        return in_answers(Finding, self.to_dict()["gpubench"], "findings")

    @property
    def crossovers(self) -> list[Crossover]:
        """A `Crossover` for each pair of sides: along the size, and any swept parameter."""
        return crossovers_in(self.to_dict()["gpubench"])

    def report(self, verbose: bool = False) -> str:
        """The table of times and the answer, as the command prints them."""
        return (self._verbose if verbose else self._brief) or self.answer

    def to_dict(self) -> dict[str, Any]:
        """The result file's contents."""
        return dict(json.loads(self._json))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As JSON, for `gpubench report`, `gpubench compare` and `gpubench-plot`."""
        write_whole(Path(path), self._json.encode())

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draws the times and speed-ups as .png, .svg or .pdf, or everything as an .html page."""
        suffix = Path(path).suffix.lower()
        if suffix not in FORMATS:
            raise ValueError(f"'{path}' must end in one of {', '.join(FORMATS)}")
        picture = self._picture(suffix[1:])
        if not picture:
            raise ValueError("nothing was measured, so there is nothing to plot")
        write_whole(Path(path), picture)

    def _picture(self, kind: str) -> bytes | None:
        from gpubench.plotting.views import contents  # matplotlib is slow to import

        run = run_in(self.to_dict(), "Python")
        return contents([run], None, kind) if run.series else None

    def _repr_html_(self) -> str:
        """For a notebook."""
        page = f"<pre>{html.escape(self.answer)}</pre>"
        if picture := self._picture("png"):
            source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
            page += f'<img alt="Times and speed-ups" style="max-width:100%" src="{source}">'
        return page


def finish(results: _core.Results, listener: Listener) -> Result:
    """Shows what the answer lacks. Raises what stopped the run, with the result as `result`."""
    text = results.json()
    document = json.loads(text)
    own = document["gpubench"]
    for warning in own["warnings"]:
        listener.notice(f"warning: {warning['message']}")
    shown = set()
    for point in own["failed"]:
        if "traceback" in point and point["variant"] not in shown:
            shown.add(point["variant"])
            listener.notice(
                f"{point['variant']} at {point['size']}:\n{point['traceback'].rstrip()}"
            )

    ok = bool(document["benchmarks"]) and not own["failed"]
    result = Result(
        results.answer().rstrip(), ok, text, results.report(False), results.report(True)
    )
    if listener.stopped_by is None:
        return result
    print(result.answer, file=sys.stderr)
    if isinstance(listener.stopped_by, SignalExit) and document["benchmarks"]:
        result.save(file := f"gpubench-run-{os.getpid()}.json")
        print(f"gpubench: the finished points are in {file}", file=sys.stderr)
    listener.stopped_by.result = result  # type: ignore[attr-defined]
    raise listener.stopped_by
