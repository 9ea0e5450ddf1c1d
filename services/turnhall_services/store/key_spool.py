"""Keeps copies of keys on disk, where a later copy can replace them."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator

from turnhall.errors import InputError


class KeySpool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, pieces: Iterable[tuple[bytes, bytes]]) -> None:
        """Each is a key's name, and its next piece."""
        self._database.executemany("INSERT INTO pieces VALUES (?, ?)", pieces)

    def forget(self, names: Iterable[bytes]) -> None:
        self._database.executemany("DELETE FROM pieces WHERE key = ?", zip(names))

    def pieces(self) -> Iterator[bytes]:
        """Those of one key follow each other, in order."""
        return (row[0] for row in self._database.execute(_IN_ORDER))


_IN_ORDER = "SELECT piece FROM pieces ORDER BY key, rowid"


@contextlib.contextmanager
def key_spool() -> Iterator[KeySpool]:
    # With no name it is a private temporary file, which goes even if we are killed.
    with contextlib.closing(sqlite3.connect("")) as database:
        try:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000;"
                "CREATE TABLE pieces (key BLOB, piece BLOB); CREATE INDEX by_key ON pieces (key)"
            )
            yield KeySpool(database)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"a backup needs a temporary file as large as Redis's content ({error}). "
                "Name a folder that has room in TMPDIR."
            ) from None
