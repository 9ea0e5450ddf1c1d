"""Where Turnhall keeps things on a user's machine."""

import errno
import os
from pathlib import Path


def cache_folder() -> Path:
    """Holds only what can be made again: compiled lexicons, built bots, fetched programs."""
    if given := os.environ.get("TURNHALL_CACHE"):
        return Path(given).absolute()
    import platformdirs

    return platformdirs.user_cache_path("turnhall")


def data_folder() -> Path:
    """The local hall's default home."""
    if given := os.environ.get("TURNHALL_DATA"):
        return Path(given).absolute()
    import platformdirs

    return platformdirs.user_data_path("turnhall")


def config_folder() -> Path:
    """Holds the saved login."""
    if given := os.environ.get("TURNHALL_CONFIG"):
        return Path(given).absolute()
    import platformdirs

    return platformdirs.user_config_path("turnhall")


def sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once the folder that holds it is on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some network file systems can't, and have no need to.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)
