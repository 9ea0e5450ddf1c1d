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
from turnhall.folders import cache_folder


class Shelf(StrEnum):
    BUNDLES = "bundles"
    RULESETS = "rulesets"
    LOGS = "logs"
    ARCHIVES = "archives"


class Files:
    """Names are hashes and ids that the hall made or checked, never users' text."""

    def __init__(self, url: str) -> None:
        import fsspec

        try:
            self._system, self._root = fsspec.core.url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise InputError(
                f"can't open the file store {url}: {error}. For S3, install turnhall[s3]."
            ) from None
        self._is_folder = "file" in self._system.protocol

    def _path(self, shelf: Shelf, name: str) -> str:
        return f"{self._root}/{shelf}/{name}"

    def exists(self, shelf: Shelf, name: str) -> bool:
        return bool(self._system.exists(self._path(shelf, name)))

    def open(self, shelf: Shelf, name: str) -> IO[bytes]:
        file: IO[bytes] = self._system.open(self._path(shelf, name), "rb")
        return file

    def read(self, shelf: Shelf, name: str) -> bytes | None:
        try:
            with self.open(shelf, name) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def local_copy(self, shelf: Shelf, name: str) -> Path:
        """For a file named by its hash. Raises `FileNotFoundError`."""
        path = Path(self._path(shelf, name)) if self._is_folder else cache_folder() / shelf / name
        if not path.exists():
            with self.open(shelf, name) as source, _replacing(path, sync=False) as target:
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
        except OSError as error:
            raise Unreachable(
                f"the hall's file store can't be written to ({error.strerror or error}). "
                "Nothing is lost; try again once its operator has made room."
            ) from None

    def write_log(self, text: bytes) -> str:
        """Logs are shelved by day, so that expiring them is removing a folder."""
        name = f"{datetime.now(UTC):%Y-%m-%d}/{hashlib.sha256(text).hexdigest()[:32]}"
        if not self.exists(Shelf.LOGS, name):
            self.write(Shelf.LOGS, name, text)
        return name

    def probe(self) -> None:
        """Raise `Unreachable` unless a log could be written now."""
        self.write(Shelf.LOGS, f"{datetime.now(UTC):%Y-%m-%d}/probe", b"probe")

    def expire_logs(self, days: int) -> None:
        oldest = f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d}"
        # Another coordinator may be doing the same.
        with contextlib.suppress(FileNotFoundError):
            for day in self._system.ls(f"{self._root}/{Shelf.LOGS}", detail=False):
                if os.path.basename(day.rstrip("/")) < oldest:
                    self._system.rm(day, recursive=True)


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
