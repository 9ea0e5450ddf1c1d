"""A data folder remembers that its hall's Redis or file store is somewhere else.

Without those settings, as under cron, the same folder would pass for an empty hall.
"""

import contextlib
import os

import msgspec

from turnhall.local.folder import HallFolder, write_private
from turnhall.runtime.addresses import without_secrets
from turnhall.runtime.redis_address import parse_redis_url

REDIS, FILES = "TURNHALL_REDIS_URL", "TURNHALL_FILES"
_WHAT = {REDIS: "its data in the Redis at", FILES: "its files in"}


def remember_places(folder: HallFolder) -> None:
    """Once a hall has worked with this process's settings. Passwords are left out."""
    known = _remembered(folder)
    places = dict(known)
    if url := os.environ.get(REDIS):
        places[REDIS] = str(parse_redis_url(url))
    if url := os.environ.get(FILES):
        places[FILES] = without_secrets(url) if "://" in url else os.path.abspath(url)
        if os.path.realpath(url) == os.path.realpath(folder.files):
            del places[FILES]
    if places != known:
        write_private(folder.elsewhere, msgspec.json.encode(places).decode() + "\n")


def forgotten_setting(folder: HallFolder, redis_url: str) -> str:
    """What to say if this process lacks a setting that the hall has had. Else empty.

    `redis_url` is the one that the hall is running with.
    """
    for setting, place in _remembered(folder).items():
        is_in_use = setting == REDIS and str(parse_redis_url(redis_url)) == place
        if setting in _WHAT and not (os.environ.get(setting) or is_in_use):
            return (
                f"the hall in {folder.path} keeps {_WHAT[setting]} {place}, and {setting} is not "
                f"set. Set it; or, if the hall no longer does, delete {folder.elsewhere}."
            )
    return ""


def _remembered(folder: HallFolder) -> dict[str, str]:
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(folder.elsewhere.read_bytes(), type=dict[str, str])
    return {}
