"""The file store: a folder, or anything else that fsspec can open, such as s3://BUCKET/PATH.

Every use has a time limit. A failure raises `FileStoreOutage`, and never passes for a missing file.
"""

import contextlib
import errno
import hashlib
import io
import os
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, TypeVar

from turnhall.errors import InputError, TurnhallError
from turnhall.runtime.addresses import without_secrets
from turnhall.runtime.folders import cache_folder, sync_folder
from turnhall.runtime.limits import MB, limit
from turnhall_services.store import s3
from turnhall_services.store.file_calls import FileCalls, FileStoreOutage

T = TypeVar("T")

# A transfer gets a second for each of these, beyond the limit.
_BYTES_A_SECOND = MB
_BLOCK_BYTES = 4 * MB
# A day's logs can take a thousand requests to list. No request of a user's waits for that.
_LIMITS_FOR_A_FOLDER = 60


class Shelf(StrEnum):
    BUNDLES = "bundles"
    RULESETS = "rulesets"
    LOGS = "logs"
    ARCHIVES = "archives"


class DataLoss(InputError):
    """A file that the hall needs is missing or damaged. Unlike an outage, waiting won't mend it."""

    def __init__(self, shelf: Shelf, name: str, problem: str) -> None:
        super().__init__(
            f"{shelf}/{name} is {problem} the hall's file store. "
            "Its operator can copy it from a backup."
        )


class Files:
    """Names are hashes and ids that the hall made or checked, never users' text."""

    def __init__(self, url: str) -> None:
        import fsspec

        self.shown_url = without_secrets(url)
        try:
            # Other servers write here too, so a remembered listing would hide their files.
            self._system, self._root = fsspec.core.url_to_fs(
                url, use_listings_cache=False, skip_instance_cache=True
            )
        except (ImportError, ValueError) as error:
            raise InputError(
                f"can't open the file store {self.shown_url}: {error}. "
                "For S3, install turnhall[s3]."
            ) from None
        self._is_folder = "file" in self._system.protocol
        self._is_s3 = url.startswith(s3.PROTOCOLS)
        if self._is_s3:
            s3.set_up(self._system)
        self._calls = FileCalls(self.shown_url, self._look_at_root)
        self._probing = threading.Lock()
        self._last_probe = ""

    def _call(self, what: str, call: Callable[[], T], extra_s: float = 0) -> T:
        """Each of fsspec's systems has errors of its own, which share no base."""
        try:
            return self._calls.run(call, extra_s)
        except (FileNotFoundError, TurnhallError):
            raise
        except Exception as error:
            problem = f"the file store {self.shown_url} can't {what}: {_cause(error)}."
            raise FileStoreOutage(problem) from None

    def _call_on_folder(self, what: str, call: Callable[[], T]) -> T:
        """It may take long, so a quick call first shows that the store answers at all."""
        self._call(what, self._look_at_root)
        return self._call(what, call, _LIMITS_FOR_A_FOLDER * limit("file_store_seconds"))

    def _look_at_root(self) -> None:
        if self._is_s3:
            s3.check_bucket(self._system, self._root)
        elif self._is_folder:
            os.path.isdir(self._root)
        elif not self._system.exists(top := self._root.partition("/")[0] or "/"):
            raise OSError(f'there is no "{top}" that these credentials can see')

    def check(self) -> None:
        """Refuse a store that could never work, at the start and not at the first upload."""
        look = self._make_root if self._is_folder else self._look_at_root
        # The first call to S3 also loads its client, which takes many seconds on a busy machine.
        self._call("be opened", look, 2 * limit("file_store_seconds") if self._is_s3 else 0)

    def _make_root(self) -> None:
        nearest = next(p for p in (Path(self._root), *Path(self._root).parents) if p.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise InputError(
                f"the file store {self.shown_url} can't be used: {nearest} is no folder that "
                "this user can write to. Check TURNHALL_FILES."
            )
        Path(self._root).mkdir(parents=True, exist_ok=True)

    def check_readable(self) -> None:
        if not self._is_folder:
            self.check()
        elif not self._call("be opened", Path(self._root).is_dir):
            raise InputError(f"the file store {self.shown_url} is no folder. Check TURNHALL_FILES.")

    def names(self, shelf: Shelf, folder: str = "") -> Iterator[str]:
        """Lists one folder at a time. fsspec's `walk` would pass over those that it can't list."""
        for name, is_folder in self._entries(shelf, folder):
            if is_folder:
                yield from self.names(shelf, f"{folder}{name}/")
            else:
                yield folder + name

    def _entries(self, shelf: Shelf, folder: str = "") -> list[tuple[str, bool]]:
        """Each name, and whether it is a folder's."""
        path = self._path(shelf, folder).rstrip("/")

        def entries() -> list[tuple[str, bool]]:
            if self._is_folder:
                # fsspec takes a link to a folder, as on another disk, for a file.
                return [(entry.name, entry.is_dir()) for entry in os.scandir(path)]
            listed = self._system.ls(path, detail=True)
            return [(e["name"][len(path) :].strip("/"), e["type"] == "directory") for e in listed]

        try:
            found = self._call_on_folder("be listed", entries)
        except FileNotFoundError:
            return []
        return sorted(entry for entry in found if entry[0] and not entry[0].startswith("."))

    def _path(self, shelf: Shelf, name: str) -> str:
        return f"{self._root}/{shelf}/{name}"

    def exists(self, shelf: Shelf, name: str) -> bool:
        # fsspec's `exists` answers False for any failure.
        try:
            self._call("be read", partial(self._system.info, self._path(shelf, name)))
        except FileNotFoundError:
            return False
        return True

    def pieces(self, shelf: Shelf, name: str, size: int) -> Iterator[bytes]:
        """At least one. Raises `FileNotFoundError`."""
        path = self._path(shelf, name)
        total = self._call("be read", partial(self._system.size, path))
        if not total:
            yield b""
        for start in range(0, total, _BLOCK_BYTES):
            stop = min(start + _BLOCK_BYTES, total)
            read = partial(self._system.cat_file, path, start=start, end=stop)
            block = self._call("be read", read, (stop - start) / _BYTES_A_SECOND)
            if len(block) != stop - start:
                raise FileStoreOutage(f"the file store {self.shown_url} cut {shelf}/{name} short.")
            yield from (block[at : at + size] for at in range(0, len(block), size))

    def read(self, shelf: Shelf, name: str) -> bytes | None:
        """None if there is no such file."""
        try:
            return b"".join(self.pieces(shelf, name, _BLOCK_BYTES))
        except FileNotFoundError:
            return None

    def local_copy(self, shelf: Shelf, name: str) -> Path:
        """For a file named by its hash. Raises `FileNotFoundError`, or `DataLoss` if it is damaged.

        Even a folder's file is copied, since its readers have no time limit.
        """
        path = cache_folder() / shelf / name
        # Asking a folder costs nothing, and shows a lost file before the cache is next emptied.
        if path.exists() and (not self._is_folder or self.exists(shelf, name)):
            return path
        content = b"".join(self.pieces(shelf, name, _BLOCK_BYTES))
        if hashlib.sha256(content).hexdigest() != name:
            raise DataLoss(shelf, name, "damaged in")
        try:
            with _replacing(path, sync=True) as copy:
                copy.write(content)
        except OSError as error:
            problem = f"the hall can't keep a file in {path.parent}: {error.strerror}."
            raise FileStoreOutage(problem) from None
        return path

    def write(self, shelf: Shelf, name: str, content: bytes | Path) -> None:
        """A reader sees the whole file or none."""
        try:
            size = len(content) if isinstance(content, bytes) else content.stat().st_size
            self._calls.run(partial(self._write, shelf, name, content), size / _BYTES_A_SECOND)
        except TurnhallError:
            raise
        except Exception as error:
            is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            raise FileStoreOutage(
                f"the hall's file store can't be written to ({_cause(error)}). Nothing is lost; "
                f"try again once its operator has {'made room' if is_full else 'mended that'}."
            ) from None

    def _write(self, shelf: Shelf, name: str, content: bytes | Path) -> None:
        path = self._path(shelf, name)
        with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as source:
            if self._is_folder:
                # Logs are many and expendable, so they don't wait for the disk.
                with _replacing(Path(path), sync=shelf is not Shelf.LOGS) as target:
                    shutil.copyfileobj(source, target)
            else:
                # One request, so that a failure can't leave a part under the file's name.
                self._system.pipe_file(path, source.read())

    def remove(self, shelf: Shelf, name: str) -> None:
        """A file, or a folder with all in it. Another coordinator may be doing the same."""
        with contextlib.suppress(FileNotFoundError):
            self._call("be tidied", partial(self._system.rm, self._path(shelf, name), True))

    def write_log(self, text: bytes, folder: str) -> str:
        """Logs are shelved by day, then by version, so that removing them is removing folders."""
        name = f"{datetime.now(UTC):%Y-%m-%d}/{folder}/{hashlib.sha256(text).hexdigest()[:32]}"
        self.write(Shelf.LOGS, name, text)
        return name

    def remove_logs(self, folders: set[str]) -> None:
        for day, is_folder in self._entries(Shelf.LOGS) if folders else ():
            for folder, _ in self._entries(Shelf.LOGS, day) if is_folder else ():
                if folder in folders:
                    self._remove_many_logs(f"{day}/{folder}")

    def why_unwritable(self) -> str:
        """Empty if a log could be written now. While one caller tries, others get the last word."""
        if self._probing.acquire(blocking=False):
            try:
                self.write(Shelf.LOGS, f"{datetime.now(UTC):%Y-%m-%d}/probe", b"probe")
                self._last_probe = ""
            except FileStoreOutage as outage:
                self._last_probe = str(outage)
            finally:
                self._probing.release()
        return self._last_probe

    def expire_logs(self, days: int) -> None:
        oldest = f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d}"
        for day, _ in self._entries(Shelf.LOGS):
            if day < oldest:
                self._remove_many_logs(day)

    def _remove_many_logs(self, folder: str) -> None:
        remove = partial(self._system.rm, self._path(Shelf.LOGS, folder), recursive=True)
        # Another coordinator may be doing the same.
        with contextlib.suppress(FileNotFoundError):
            self._call_on_folder("be tidied", remove)


def _cause(error: Exception) -> str:
    said = s3.cause(error) or getattr(error, "strerror", "") or str(error) or type(error).__name__
    return without_secrets(said).rstrip(".")


@contextlib.contextmanager
def _replacing(path: Path, *, sync: bool) -> Iterator[IO[bytes]]:
    new_folders = list(takewhile(lambda folder: not folder.exists(), path.parents))
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with unfinished.open("wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        unfinished.replace(path)
        for each in (path, *new_folders) if sync else ():
            sync_folder(each.parent)
    finally:
        unfinished.unlink(missing_ok=True)
