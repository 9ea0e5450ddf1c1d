"""Opens a hall's Redis and file store directly, for `backup` and `restore`."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument

from turnhall.cli.common.halls import chosen_server
from turnhall.errors import InputError
from turnhall.local.control import HallRequest
from turnhall.local.folder import HallFolder
from turnhall.local.joining import joined
from turnhall.runtime.folders import data_folder
from turnhall_services.store import Store

FileArgument = Annotated[Path, Argument(metavar="FILE", show_default=False)]


@contextlib.contextmanager
def open_store(data: Path | None, *, must_exist: bool) -> Iterator[Store]:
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
