"""The local hall's own Redis."""

import os
import re
import subprocess
from pathlib import Path

from turnhall.runtime.broker import MIN_REDIS_VERSION, WORKER_RIGHTS
from turnhall.runtime.programs import fetch_program, find_program
from turnhall.runtime.redis_address import parse_redis_url

WORKER_USER = "worker"

_NAMES = ("redis-server", "valkey-server")
_PACKAGE = "redis-server"


def find_redis_server() -> Path | None:
    """None where TURNHALL_REDIS_URL names a Redis to use instead."""
    if url := os.environ.get("TURNHALL_REDIS_URL"):
        # A mistyped one is refused before any process starts.
        parse_redis_url(url)
        return None
    program = find_program(_NAMES, _PACKAGE)
    said = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
    version = re.search(rb"v=(\d+)", said)
    # An older one would not see the append-only files of a newer one, and would start empty.
    if version and int(version[1]) < MIN_REDIS_VERSION:
        return fetch_program(_NAMES, _PACKAGE, f"on PATH is older than version {MIN_REDIS_VERSION}")
    return program


def redis_command(program: Path, folder: Path, socket_path: Path) -> list[str]:
    options = {
        "port": 0,
        "unixsocket": socket_path,
        "unixsocketperm": 700,
        "dir": folder,
        "appendonly": "yes",
        # Whatever the hall has confirmed is on the disk. Writes that come together share a sync.
        "appendfsync": "always",
        # Plain commands open in any Redis or Valkey; a snapshot only in as new a one.
        "aof-use-rdb-preamble": "no",
        "save": "",
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    words = [word for k, v in options.items() for word in (f"--{k}", str(v))]
    # The socket's mode is the only lock, so this user needs no password either.
    return [str(program), *words, "--user", WORKER_USER, "on", "nopass", *WORKER_RIGHTS.split()]
