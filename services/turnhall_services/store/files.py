"""The file store: a folder, or anything else that fsspec can open, such as s3://BUCKET/PATH."""

import contextlib
import hashlib
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import IO, Any

from turnhall.errors import InputError, Unreachable
from turnhall.runtime.addresses import without_secrets
from turnhall.runtime.folders import cache_folder


class Shelf(StrEnum):
    BUNDLES = "bundles"
    RULESETS = "rulesets"
    LOGS = "logs"
    ARCHIVES = "archives"


class Files:
    """Names are hashes and ids that the hall made or checked, never users' text."""

    def __init__(self, url: str) -> None:
        import fsspec

        self._safe_url = without_secrets(url)
        try:
            # Other servers write here too, so a remembered listing would hide their files.
            self._system, self._root = fsspec.core.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(
                f"can't open the file store {self._safe_url}: {error}. "
                "For S3, install turnhall[s3]."
            ) from None
        self._is_folder = "file" in self._system.protocol

    def check(self) -> None:
        """Refuse a store that could never work, at the start and not at the first upload."""
        if self._is_folder:
            nearest = next(p for p in (Path(self._root), *Path(self._root).parents) if p.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
                raise InputError(
                    f"the file store {self._safe_url} can't be used: {nearest} is no folder that "
                    "this user can write to. Check TURNHALL_FILES."
                )
            Path(self._root).mkdir(parents=True, exist_ok=True)
        else:
            self.check_readable()

    def check_readable(self) -> None:
        if self._is_folder:
            # A mistyped name would give a backup with no bots in it.
            if not Path(self._root).is_dir():
                raise InputError(
                    f"the file store {self._safe_url} is no folder. Check TURNHALL_FILES."
                )
            return
        with self._reaching("be opened"):
            if not self._system.exists(bucket := self._root.partition("/")[0] or "/"):
                raise OSError(f'no answer, or no bucket "{bucket}" that these credentials can see')

    @contextlib.contextmanager
    def _reaching(self, what: str) -> Iterator[None]:
        """Each of fsspec's systems has errors of its own, which share no base."""
        try:
            yield
        except (FileNotFoundError, Unreachable):
            raise
        except Exception as error:
            problem = f"the file store {self._safe_url} can't {what}: {_cause(error)}."
            raise Unreachable(problem) from None

    def names(self, shelf: Shelf) -> Iterator[str]:
        """Lists one folder at a time."""
        top = f"{self._root}/{shelf}"
        with self._reaching("be listed"):
            for folder, _, files in self._system.walk(top, on_error=_raise_unless_gone):
                for name in sorted(files):
                    if name and not name.startswith("."):
                        yield f"{folder}/{name}".removeprefix(top).lstrip("/")

    def pieces(self, shelf: Shelf, name: str, size: int) -> Iterator[bytes]:
        """At least one, unless the file has expired."""
        with self._reaching("be read"):
            try:
                file = self.open(shelf, name)
            except FileNotFoundError:
                return
            with file:
                yield file.read(size)
                yield from iter(lambda: file.read(size), b"")

    def _path(self, shelf: Shelf, name: str) -> str:
        return f"{self._root}/{shelf}/{name}"

    def exists(self, shelf: Shelf, name: str) -> bool:
        with self._reaching("be read"):
            return bool(self._system.exists(self._path(shelf, name)))

    def open(self, shelf: Shelf, name: str) -> IO[bytes]:
        with self._reaching("be read"):
            file: IO[bytes] = self._system.open(self._path(shelf, name), "rb")
        return file

    def read(self, shelf: Shelf, name: str) -> bytes | None:
        try:
            with self._reaching("be read"), self.open(shelf, name) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def local_copy(self, shelf: Shelf, name: str) -> Path:
        """For a file named by its hash. Raises `FileNotFoundError`."""
        path = Path(self._path(shelf, name)) if self._is_folder else cache_folder() / shelf / name
        if not path.exists():
            with (
                self._reaching("be copied from"),
                self.open(shelf, name) as source,
                _replacing(path, sync=False) as target,
            ):
                shutil.copyfileobj(source, target)
        return path

    def write(self, shelf: Shelf, name: str, content: bytes | Path) -> None:
        """A reader sees the whole file or none."""
        path = self._path(shelf, name)
        try:
            source = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
            # Logs are many and expendable, so they don't wait for the disk.
            target: Any = (
                _replacing(Path(path), sync=shelf is not Shelf.LOGS)
                if self._is_folder
                else self._system.open(path, "wb")
            )
            with source, target as file:
                shutil.copyfileobj(source, file)
        except Exception as error:
            raise Unreachable(
                f"the hall's file store can't be written to ({_cause(error)}). "
                "Nothing is lost; try again once its operator has made room."
            ) from None

    def remove(self, shelf: Shelf, name: str) -> None:
        """A file, or a folder with all in it. Another coordinator may be doing the same."""
        with contextlib.suppress(FileNotFoundError), self._reaching("be tidied"):
            self._system.rm(self._path(shelf, name), recursive=True)

    def write_log(self, text: bytes, folder: str) -> str:
        """Logs are shelved by day, then by version, so that removing them is removing folders."""
        name = f"{datetime.now(UTC):%Y-%m-%d}/{folder}/{hashlib.sha256(text).hexdigest()[:32]}"
        if not self.exists(Shelf.LOGS, name):
            self.write(Shelf.LOGS, name, text)
        return name

    def remove_logs(self, folders: set[str]) -> None:
        with self._reaching("be tidied"):
            for day in self._listing(f"{self._root}/{Shelf.LOGS}") if folders else ():
                for folder in folders.intersection(self._listing(self._path(Shelf.LOGS, day))):
                    self.remove(Shelf.LOGS, f"{day}/{folder}")

    def _listing(self, path: str) -> list[str]:
        try:
            return [
                os.path.basename(each.rstrip("/")) for each in self._system.ls(path, detail=False)
            ]
        except FileNotFoundError:
            return []

    def probe(self) -> None:
        """Raise `Unreachable` unless a log could be written now."""
        self.write(Shelf.LOGS, f"{datetime.now(UTC):%Y-%m-%d}/probe", b"probe")

    def expire_logs(self, days: int) -> None:
        oldest = f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d}"
        # Another coordinator may be doing the same.
        with contextlib.suppress(FileNotFoundError), self._reaching("be tidied"):
            for day in self._system.ls(f"{self._root}/{Shelf.LOGS}", detail=False):
                if os.path.basename(day.rstrip("/")) < oldest:
                    self._system.rm(day, recursive=True)


def _cause(error: Exception) -> str:
    return without_secrets(getattr(error, "strerror", "") or str(error))


def _raise_unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


@contextlib.contextmanager
def _replacing(path: Path, *, sync: bool) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with partial.open("wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
