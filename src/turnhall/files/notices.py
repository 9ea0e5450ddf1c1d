"""Remarks on a file that can be read, though perhaps not as its owner meant."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from turnhall.files.names import printable

_held: ContextVar[list[str] | None] = ContextVar("held", default=None)
_given: ContextVar[set[str] | None] = ContextVar("given", default=None)


def warn(message: str) -> None:
    """Log it as `turnhall.notices`, which a command prints on standard error."""
    message = printable(message)
    if (held := _held.get()) is not None:
        if message not in held:
            held.append(message)
        return
    if (given := _given.get()) is not None:
        if message in given:
            return
        given.add(message)
    # Importing it takes longer than refereeing a sheet, and most files give no notice.
    import logging

    logging.getLogger("turnhall.notices").warning("%s", message)


@contextmanager
def held_notices() -> Iterator[list[str]]:
    """Collect the block's notices in place of logging them: for a page to show, or to drop."""
    held: list[str] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def give_each_notice_once() -> None:
    """For a command, which may read one word list for each of a thousand sheets."""
    _given.set(set())
