"""A local hall's data folder.

format     the version of this layout
token      the local admin's
redis/     Redis's append-only file
files/     the file store
elsewhere  where its Redis or its file store is, if not here
hall.log   the last few MB of what its processes logged
invited    the address, key and certificate of the port for invited workers, once there is one
lock       held by the supervisor and its Redis while they live
sockets    names the folder of its sockets, whose paths must be short
"""

import errno
import hashlib
import os
import secrets
import tempfile
from pathlib import Path

from turnhall.errors import InputError

FORMAT = 1
_MIN_ROOM_BYTES = 256 * 1024


class HallFolder:
    def __init__(self, path: Path) -> None:
        self.path = path = path.absolute()
        self.redis = path / "redis"
        self.files = path / "files"
        self.elsewhere = path / "elsewhere"
        self.log = path / "hall.log"
        self.worker_port = path / "invited"
        self.lock = path / "lock"
        self.sockets = path / "sockets"

    def check_format(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, and a hall's data needs a folder.")
        stamp = self.path / "format"
        found = stamp.read_text(errors="replace").strip() if stamp.exists() else str(FORMAT)
        if found != str(FORMAT):
            raise InputError(
                f"the hall in {self.path} has format {found[:20]}, and this Turnhall reads format "
                f"{FORMAT}. Upgrade Turnhall. Nothing was changed."
            )

    def set_up(self) -> None:
        """Only for the holder of the lock."""
        for folder in (self.redis, self.files):
            folder.mkdir(mode=0o700, exist_ok=True)
        for name, text in (("format", str(FORMAT)), ("token", f"th_{secrets.token_urlsafe(32)}")):
            if not (self.path / name).exists():
                write_private(self.path / name, text + "\n")

    def token(self, account: str = "") -> str:
        """The local admin's token, or a service's, which is derived from it."""
        own = (self.path / "token").read_text().strip()
        return "th_" + hashlib.sha256(f"{account} {own}".encode()).hexdigest() if account else own


def has_room(folder: Path) -> bool:
    """By a write, since free space says nothing of a quota."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_MIN_ROOM_BYTES))
    except OSError as error:
        return error.errno not in (errno.ENOSPC, errno.EDQUOT)
    return True


def write_private(path: Path, text: str) -> None:
    """Write atomically, and readable only by its owner."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with open(partial, "w", encoding="utf-8", opener=open_private) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
