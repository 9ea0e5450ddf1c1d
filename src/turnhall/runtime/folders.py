"""Where Turnhall keeps things on a user's machine."""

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
