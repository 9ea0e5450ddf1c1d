"""Progress on standard error: a live bar on a terminal, and a few plain lines anywhere else."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

from turnhall.cli.common.output import notice
from turnhall.files.names import printable

Show = Callable[[str, int, int], None]
"""Takes the text, the games played, and the games planned or 0."""

_FIRST_GAP_S = 2.0
_MAX_GAP_S = 300.0


@contextlib.contextmanager
def progress() -> Iterator[Show]:
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        with _bar() as show:
            yield show
    else:
        yield _Lines().show


@contextlib.contextmanager
def _bar() -> Iterator[Show]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    # Rich takes over sys.stderr meanwhile, so that notices appear above the bar.
    with Progress(
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=False),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, total: bar.update(
            task, description=printable(text), completed=done, total=total or None
        )


class _Lines:
    """Each wait is twice the last, so a log stays short however long the tournament is."""

    def __init__(self) -> None:
        self._said = ""
        self._due = 0.0
        self._gap_s = _FIRST_GAP_S

    def show(self, text: str, done: int, total: int) -> None:
        if text != self._said and (time.monotonic() >= self._due or 0 < total == done):
            notice(text)
            self._said, self._due = text, time.monotonic() + self._gap_s
            self._gap_s = min(2 * self._gap_s, _MAX_GAP_S)
