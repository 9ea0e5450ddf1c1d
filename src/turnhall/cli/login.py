"""`turnhall login`."""

import getpass
import os
import re
import sys
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.calls import get_caller
from turnhall.cli.common.halls import chosen_server
from turnhall.cli.common.logins import Logins, read_logins, save_logins, token_for
from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.views.shapes import role_name
from turnhall.client import HallClient
from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.files.text import decode_text
from turnhall.runtime.folders import data_folder
from turnhall.runtime.limits import KB
from turnhall.v1 import accounts_pb2

# What mail, chat programs and shells leave around a pasted token.
_WRAPPING = "\"'`“”‘’«»<> \t\r\n\u00a0\u200b\ufeff"
_PRIVATE_ADDRESS = re.compile(r"grpcs://|unix:|(grpc://)?(localhost|127\.[\d.]+|\[::1\]):")


def login(
    address: Annotated[
        str | None,
        Argument(metavar="[ADDRESS]", help="The hall: HOST:PORT, or grpcs://HOST:PORT with TLS."),
    ] = None,
    token: Annotated[
        str | None,
        Option("--token", metavar="TOKEN", help="Default: ask for it, or read standard input."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a token and save it, so that commands use that hall. With no address: who am I?"""
    server = (address or "").strip().rstrip("/") or chosen_server(None, None)
    if address is None and token is None:
        _show(server, _caller(server, token_for(server)) if server else None, as_json)
        return
    if not server:
        raise InputError("say which hall: turnhall login HOST:PORT")
    logins = read_logins()
    if not _PRIVATE_ADDRESS.match(server):
        notice(f"{server} is not grpcs://, so the token crosses the network in the clear.")
    token = _cleaned(_asked_token(server) if token is None else token)
    user = _caller(server, token)
    save_logins(Logins(server, logins.tokens | {server: token}))
    for variable, saved in (("TURNHALL_SERVER", server), ("TURNHALL_TOKEN", token)):
        if (os.environ.get(variable) or saved) != saved:
            notice(f"{variable} is set, and counts before this login. Unset it.")
    _show(server, user, as_json)


def _asked_token(server: str) -> str:
    if sys.stdin is None:
        return ""
    if not sys.stdin.isatty():
        return decode_text(sys.stdin.buffer.read(KB), "standard input")
    try:
        return getpass.getpass(printable(f"Token for {server} (not shown): "))
    except (EOFError, UnicodeError):
        return ""


def _cleaned(typed: str) -> str:
    token = typed.strip(_WRAPPING)
    if not token:
        raise InputError("no token was given. An organizer makes one with `turnhall user add`.")
    if not re.fullmatch("[!-~]+", token) or "," in token:
        raise InputError("that is no token. Give the token alone: one word, such as th_4Xk...")
    return token


def _caller(server: str, token: str) -> accounts_pb2.User:
    with HallClient(server, token) as client:
        return get_caller(client)


def _show(server: str, user: accounts_pb2.User | None, as_json: bool) -> None:
    if as_json:
        name, role = (user.name, role_name(user)) if user else (None, None)
        print_json({"server": server or None, "name": name, "role": role})
    elif user:
        say(f"You are {user.name} ({role_name(user)}) at {server}.")
    else:
        say(f"Not logged in. Commands use the local hall in {data_folder()}.")
