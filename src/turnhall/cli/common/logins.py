"""The saved login: which server to use, and a token for each."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from turnhall.errors import InputError
from turnhall.local.folder import write_private
from turnhall.runtime.folders import config_folder


class Logins(Struct):
    server: str = ""
    tokens: dict[str, str] = {}


def logins_file() -> Path:
    return config_folder() / "login.json"


def read_logins() -> Logins:
    try:
        return msgspec.json.decode(logins_file().read_bytes(), type=Logins)
    except FileNotFoundError:
        return Logins()
    except msgspec.DecodeError:
        raise InputError(f"{logins_file()} is damaged. Delete it, and log in again.") from None


def save_logins(logins: Logins) -> None:
    config_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(logins_file(), msgspec.json.encode(logins).decode() + "\n")


def token_for(server: str) -> str:
    return (os.environ.get("TURNHALL_TOKEN") or read_logins().tokens.get(server, "")).strip()
