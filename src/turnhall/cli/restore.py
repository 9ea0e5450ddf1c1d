"""`turnhall restore`."""

from datetime import UTC, datetime

from turnhall.cli.common.options import DataOption
from turnhall.cli.common.output import notice
from turnhall.cli.common.stores import AllowMissingOption, FileArgument, open_store, tell_losses
from turnhall.errors import InputError
from turnhall_services.backup import copying


def restore(
    file: FileArgument, data: DataOption = None, allow_missing: AllowMissingOption = None
) -> None:
    """Fill an empty, stopped hall from a backup. Its running tournaments go on when it starts.

    A cluster is named by TURNHALL_REDIS_URL and TURNHALL_FILES.
    """
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is no plain file. A backup is read twice: first to check it.")
    with file.open("rb") as source:
        checked = copying.check_backup(source, str(file), allow_missing or ())
        with open_store(data, must_exist=False) as store:
            copying.restore(store, source, str(file))
    tell_losses(checked.losses)
    made = datetime.fromtimestamp(checked.start.made_ms / 1000, UTC)
    notice(f"Restored the hall as it was on {made:%Y-%m-%d at %H:%M:%S} UTC.")
