"""Copies a hall into a backup, and a backup into an empty hall."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import IO

from turnhall import __version__
from turnhall.errors import InputError, Unreachable
from turnhall.runtime.broker import START_TIMEOUT_S
from turnhall.runtime.limits import MB
from turnhall_services.backup.frames import (
    FilePiece,
    Frame,
    Start,
    is_stored_name,
    read_frames,
    writing,
)
from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS
from turnhall_services.store import Store
from turnhall_services.store.files import Shelf
from turnhall_services.store.migrations import upgrade
from turnhall_services.store.snapshot import Journal, KeyPiece, KeyWriter, Overtaken, read_keys

_TRIES = 5


def back_up(store: Store, file: IO[bytes]) -> None:
    """`file` must be one that can be begun again."""
    connection = store.connection
    if not connection.await_answer(connection.holds_a_hall, START_TIMEOUT_S):
        raise InputError(f"Redis at {connection.shown_url} holds no hall.")
    store.files.check_readable()
    # A backup is what one makes before an upgrade, so it leaves the format as it is.
    hall_format = connection.stored_format()
    for _ in range(_TRIES):
        file.seek(0)
        file.truncate()
        start = Start(hall_format, __version__, store.now_ms())
        with contextlib.suppress(Overtaken), _in_plain_words(store), writing(file, start) as write:
            journal = Journal(connection)
            # A file is stored before any key names it, and none is collected while there is a
            # journal. So these include all that the keys need.
            for piece in chain(read_keys(connection, journal), _read_files(store)):
                write(piece)
                journal.renew()
            journal.leave()
            return
    raise Unreachable(
        f"the hall changed under the backup {_TRIES} times: tournaments ended or were archived, "
        "or Redis restarted or is full. Try again."
    )


def _read_files(store: Store) -> Iterator[Frame]:
    for shelf in Shelf:
        for name in filter(is_stored_name, store.files.names(shelf)):
            for data in store.files.pieces(shelf, name, MB):
                yield FilePiece(shelf, name, data)


def check_backup(file: IO[bytes], where: str) -> Start:
    """Read it through, so that a bad one is refused before a hall is touched."""
    frames = read_frames(file, where)
    start = next(frames)
    assert isinstance(start, Start)
    for _ in frames:
        pass
    return start


def restore(store: Store, file: IO[bytes], where: str) -> None:
    """For a backup that has passed `check_backup`."""
    connection, writer = store.connection, KeyWriter(store.connection)
    if why := connection.await_answer(
        lambda: writer.why_not_empty(SERVICE_ACCOUNTS), START_TIMEOUT_S
    ):
        raise InputError(
            f"a backup is restored only into an empty hall that is stopped, and here {why}. "
            "Nothing was changed."
        )
    store.files.check()
    again = " The restore is unfinished: mend that, and run it again."
    try:
        with _in_plain_words(store):
            writer.begin()
            for place, frames in groupby(read_frames(file, where), _place_in_file_store):
                if place:
                    _store_file(store, *place, (f.data for f in frames if isinstance(f, FilePiece)))
                else:
                    for piece in (frame for frame in frames if isinstance(frame, KeyPiece)):
                        writer.write(piece)
            start = next(read_frames(file, where))
            assert isinstance(start, Start)
            writer.finish(start.hall_format)
            upgrade(store)
            # Their holders work for the old hall, if at all.
            store.leases.release_all()
    except Overtaken:
        raise Unreachable(f"the connection to Redis broke.{again}") from None
    except Unreachable as error:
        raise Unreachable(f"{error}{again}") from None


def _place_in_file_store(frame: Frame) -> tuple[Shelf, str] | None:
    return (frame.shelf, frame.name) if isinstance(frame, FilePiece) else None


def _store_file(store: Store, shelf: Shelf, name: str, pieces: Iterable[bytes]) -> None:
    pieces = iter(pieces)
    if len(first := next(pieces)) < MB:
        store.files.write(shelf, name, b"".join([first, *pieces]))
        return
    with tempfile.NamedTemporaryFile(prefix="turnhall-restore-") as whole:
        whole.write(first)
        whole.writelines(pieces)
        whole.flush()
        store.files.write(shelf, name, Path(whole.name))


@contextlib.contextmanager
def _in_plain_words(store: Store) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if problem := store.connection.explain(error) or store.connection.refusal(error):
            raise Unreachable(problem) from None
        raise
