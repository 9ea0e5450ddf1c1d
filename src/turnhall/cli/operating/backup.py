"""`turnhall backup` and `turnhall restore`. They go straight to Redis and the file store."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Annotated

from typer import Argument

from turnhall.cli.halls import chosen_server
from turnhall.cli.options import DataOption
from turnhall.cli.output import notice
from turnhall.errors import InputError
from turnhall.local.control import HallRequest
from turnhall.local.folder import HallFolder
from turnhall.local.joining import joined
from turnhall.runtime.folders import data_folder
from turnhall.runtime.limits import MB
from turnhall_services.backup import copying
from turnhall_services.backup.frames import MAGIC
from turnhall_services.store import Store

FileArgument = Annotated[Path, Argument(metavar="FILE", show_default=False)]


def backup(file: FileArgument, data: DataOption = None) -> None:
    """Write a whole hall to FILE, as it is at one moment. Play goes on meanwhile.

    A cluster is named by TURNHALL_REDIS_URL and TURNHALL_FILES. The file holds bots' sources and
    the seeds of running tournaments, so only you can read it.
    """
    with _replacing(file) as target, _opened(data, must_exist=True) as store:
        copying.back_up(store, target)
    notice(f"Wrote {file} ({file.stat().st_size / MB:,.1f} MB).")


def restore(file: FileArgument, data: DataOption = None) -> None:
    """Fill an empty, stopped hall from a backup. Its running tournaments go on when it starts.

    A cluster is named by TURNHALL_REDIS_URL and TURNHALL_FILES.
    """
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is no plain file. A backup is read twice: first to check it.")
    with file.open("rb") as source:
        start = copying.check_backup(source, str(file))
        with _opened(data, must_exist=False) as store:
            copying.restore(store, source, str(file))
    made = datetime.fromtimestamp(start.made_ms / 1000, UTC)
    notice(f"Restored the hall as it was on {made:%Y-%m-%d at %H:%M:%S} UTC.")


@contextlib.contextmanager
def _opened(data: Path | None, *, must_exist: bool) -> Iterator[Store]:
    redis_url, files_url = map(os.environ.get, ("TURNHALL_REDIS_URL", "TURNHALL_FILES"))
    if redis_url and not data:
        if not files_url:
            raise InputError("set TURNHALL_FILES too, or name a local hall with --data DIR.")
        yield Store(redis_url, files_url)
        return
    if server := chosen_server(None, data):
        raise InputError(
            f"this can't be done through the server at {server}. On one of its machines, set "
            "TURNHALL_REDIS_URL and TURNHALL_FILES, or name a local hall with --data DIR."
        )
    folder = HallFolder(data or data_folder())
    folder.check_format()
    if must_exist and not folder.files.is_dir():
        raise InputError(f"{folder.path} holds no hall. Name its folder with --data DIR.")
    with joined(folder, HallRequest(redis_only=True)) as welcome:
        yield Store(welcome.redis_url, files_url or str(folder.files))


@contextlib.contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    """An earlier backup stays until the new one is whole, and nothing else is ever replaced."""
    path = file.resolve()
    if path.exists() and not (path.is_file() and _may_be_replaced(path)):
        raise InputError(f"{file} is there already, and is no backup. Give another name.")
    if not path.parent.is_dir():
        raise InputError(f"{file.parent} is no folder.")
    try:
        # Its mode is 0600.
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".partial-", delete=False) as new:
            try:
                yield new
                new.flush()
                os.fsync(new.fileno())
                os.replace(new.name, path)
            finally:
                Path(new.name).unlink(missing_ok=True)
    except OSError as error:
        if error.filename and not Path(error.filename).name.startswith(".partial-"):
            raise
        raise InputError(f"can't write {file}: {error.strerror}.") from None


def _may_be_replaced(path: Path) -> bool:
    with path.open("rb") as earlier:
        return earlier.read(len(MAGIC)) in (MAGIC, b"")
