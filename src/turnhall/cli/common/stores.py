"""Opens a hall's Redis and file store directly, for `backup` and `restore`."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import chosen_server
from turnhall.cli.common.output import notice
from turnhall.errors import InputError
from turnhall.local.control import HallRequest
from turnhall.local.elsewhere import forgotten_setting, remember_places
from turnhall.local.folder import HallFolder
from turnhall.local.joining import joined
from turnhall.runtime.folders import data_folder
from turnhall_services.backup.inventory import Loss, counted, listed
from turnhall_services.store import Store

FileArgument = Annotated[Path, Argument(metavar="FILE", show_default=False)]
AllowMissingOption = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="Go on without this lost file, or folder of files, such as archives/ID. Repeatable.",
        show_default=False,
    ),
]


def tell_losses(losses: Sequence[Loss]) -> None:
    if losses:
        notice(f"The backup lacks {counted(losses)} that the hall needs:\n{listed(losses)}")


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
        if problem := forgotten_setting(folder, welcome.redis_url):
            raise InputError(f"{problem} Nothing was changed.")
        yield Store(welcome.redis_url, files_url or str(folder.files))
        if not must_exist:
            remember_places(folder)
