"""A progress bar, in a notebook or on a terminal."""

from __future__ import annotations

import html
import math
import sys
from typing import Any, NamedTuple

BAR_CELLS = 30


class Progress(NamedTuple):
    """The two figures are None while they are unknown. A run may end before its time is up."""

    stage: str
    fraction: float | None
    seconds_left: float | None

    def __str__(self) -> str:
        if self.fraction is None or self.seconds_left is None:
            return f"{self.stage}..."
        minutes, seconds = divmod(math.ceil(self.seconds_left), 60)
        return f"{self.fraction:4.0%}  {minutes}:{seconds:02} left  {self.stage}"


class Bar:
    """This one shows nothing, which suits a log file."""

    def show(self, progress: Progress) -> None:
        pass

    def make_room(self) -> None:
        """Other text is about to be printed."""

    def close(self) -> None:
        self.make_room()


class TerminalBar(Bar):
    def __init__(self) -> None:
        self.width = 0

    def show(self, progress: Progress) -> None:
        line = str(progress)
        if progress.fraction is not None:
            line = f"[{'#' * int(min(progress.fraction, 1) * BAR_CELLS):{BAR_CELLS}}] {line}"
        self.width = max(self.width, len(line))
        print(f"\r{line:{self.width}}\r", end="", file=sys.stderr, flush=True)

    def make_room(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
        self.width = 0


class NotebookBar(Bar):
    """Plain HTML, so that it needs no widgets."""

    def __init__(self) -> None:
        self.display: Any = sys.modules["IPython.display"].display
        self.handle: Any = None

    def show(self, progress: Progress) -> None:
        value = "" if progress.fraction is None else f' value="{progress.fraction:.3f}"'
        content = {
            "text/html": f"<progress{value}></progress> {html.escape(str(progress))}",
            "text/plain": str(progress),
        }
        if self.handle:
            self.handle.update(content, raw=True)
        else:
            self.handle = self.display(content, raw=True, display_id=True)

    def close(self) -> None:
        if self.handle:
            self.handle.update({"text/html": "", "text/plain": ""}, raw=True)


def ipython_shell() -> Any:
    """None outside IPython. It does not import IPython to find out."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def choose_bar() -> Bar:
    if hasattr(ipython_shell(), "kernel"):
        return NotebookBar()
    return TerminalBar() if sys.stderr.isatty() else Bar()
