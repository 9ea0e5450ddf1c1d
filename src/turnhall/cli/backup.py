"""`turnhall backup`."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from turnhall.cli.common.options import DataOption
from turnhall.cli.common.output import notice
from turnhall.cli.common.stores import AllowMissingOption, FileArgument, open_store, tell_losses
from turnhall.errors import InputError
from turnhall.runtime.folders import sync_folder
from turnhall.runtime.limits import MB
from turnhall_services.backup import copying
from turnhall_services.backup.frames import MAGIC


def backup(
    file: FileArgument, data: DataOption = None, allow_missing: AllowMissingOption = None
) -> None:
    """Write a whole hall to FILE, as it is at one moment. Play goes on meanwhile.

    A cluster is named by TURNHALL_REDIS_URL and TURNHALL_FILES. The file holds bots' sources and
    the seeds of running tournaments, so only you can read it. An earlier FILE is replaced only if
    the new one holds every file that the hall needs.
    """
    with _replacing(file) as target, open_store(data, must_exist=True) as store:
        made = copying.back_up(store, target, allow_missing or ())
        if made.is_of_empty_hall and _holds_anything(file):
            raise InputError(
                f"this hall is empty, and the one in {file} is not. Nothing was changed. Check "
                "--data and TURNHALL_REDIS_URL, or give another name."
            )
    tell_losses(made.losses)
    notice(f"Wrote {file} ({file.stat().st_size / MB:,.1f} MB).")


def _holds_anything(file: Path) -> bool:
    if not file.exists():
        return False
    with file.open("rb") as earlier:
        return copying.holds_anything(earlier)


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
                sync_folder(path.parent)
            finally:
                Path(new.name).unlink(missing_ok=True)
    except OSError as error:
        if error.filename and not Path(error.filename).name.startswith(".partial-"):
            raise
        raise InputError(f"can't write {file}: {error.strerror}.") from None


def _may_be_replaced(path: Path) -> bool:
    with path.open("rb") as earlier:
        return earlier.read(len(MAGIC)) in (MAGIC, b"")
