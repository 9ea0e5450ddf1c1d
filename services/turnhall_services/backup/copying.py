"""Copies a hall into a backup, and a backup into an empty hall."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import IO, NamedTuple

from turnhall import __version__
from turnhall.errors import InputError, Unreachable
from turnhall.runtime.broker import START_TIMEOUT_S
from turnhall.runtime.limits import MB
from turnhall_services.backup.frames import (
    End,
    FilePiece,
    Frame,
    Start,
    is_stored_name,
    read_frames,
    writing,
)
from turnhall_services.backup.inventory import Inventory, Loss, refuse_unless_allowed
from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS
from turnhall_services.store import Store
from turnhall_services.store.changed_keys import Overtaken
from turnhall_services.store.files import Shelf
from turnhall_services.store.key_writer import KeyWriter
from turnhall_services.store.migrations import upgrade
from turnhall_services.store.snapshot import Journal, KeyPiece, read_keys

_TRIES = 5


class Summary(NamedTuple):
    start: Start
    losses: list[Loss]
    """The files that it lacks, by its maker's or its reader's leave."""
    is_of_empty_hall: bool


def back_up(store: Store, file: IO[bytes], allowed_missing: Sequence[str] = ()) -> Summary:
    """`file` must be one that can be begun again."""
    connection = store.connection
    if not connection.await_answer(connection.holds_a_hall, START_TIMEOUT_S):
        raise InputError(f"Redis at {connection.shown_url} holds no hall.")
    store.files.check_readable()
    for _ in range(_TRIES):
        file.seek(0)
        file.truncate()
        with contextlib.suppress(Overtaken), _in_plain_words(store):
            return _try_to_back_up(store, file, allowed_missing)
    raise Unreachable(
        f"the hall changed under the backup {_TRIES} times: tournaments ended, or were archived, "
        "corrected or deleted, or Redis restarted or is full. Try again."
    )


def _try_to_back_up(store: Store, file: IO[bytes], allowed_missing: Sequence[str]) -> Summary:
    # A backup is what one makes before an upgrade, so it leaves the format as it is.
    start = Start(store.connection.stored_format(), __version__, store.now_ms())
    inventory, journal = Inventory(), Journal(store.connection)
    with writing(file, start) as write:
        # A file is stored before any key names it, and none is collected while there is a journal.
        for piece in chain(read_keys(store.connection, journal), _read_files(store)):
            write(piece)
            inventory.note(piece)
            journal.renew()
        journal.leave()
        losses = inventory.losses(start.hall_format)
        if any(_was_deleted_meanwhile(store, loss) for loss in losses):
            raise Overtaken
        holder = f"the file store {store.files.shown_url}"
        advice = "Check TURNHALL_FILES, or put the files back."
        refuse_unless_allowed(losses, allowed_missing, holder, advice)
        write(End([loss.name for loss in losses]))
    return Summary(start, losses, inventory.is_of_empty_hall)


def _read_files(store: Store) -> Iterator[Frame]:
    for shelf in Shelf:
        for name in filter(is_stored_name, store.files.names(shelf)):
            # It may have expired since it was listed. If a key names it, the inventory will tell.
            with contextlib.suppress(FileNotFoundError):
                for data in store.files.pieces(shelf, name, MB):
                    yield FilePiece(shelf, name, data)


def _was_deleted_meanwhile(store: Store, loss: Loss) -> bool:
    shelf, folder, *_ = loss.name.split("/")
    return shelf == Shelf.ARCHIVES and store.tournaments.revision(folder) is None


def check_backup(file: IO[bytes], where: str, allowed_missing: Sequence[str] = ()) -> Summary:
    """Read it through, so that a bad one is refused before a hall is touched."""
    frames, inventory = read_frames(file, where), Inventory()
    start = last = next(frames)
    for last in frames:
        inventory.note(last)
    assert isinstance(start, Start) and isinstance(last, End)
    losses, known = inventory.losses(start.hall_format), set(last.missing)
    unknown = [loss for loss in losses if loss.name not in known]
    refuse_unless_allowed(unknown, allowed_missing, where, "Use another backup.")
    return Summary(start, losses, inventory.is_of_empty_hall)


def holds_anything(file: IO[bytes]) -> bool:
    """Whether it is of a hall with a user, a bot or a game. Damage ends the search."""
    inventory = Inventory()
    with contextlib.suppress(InputError):
        for frame in read_frames(file, ""):
            inventory.note(frame)
            if not inventory.is_of_empty_hall:
                return True
    return False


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
