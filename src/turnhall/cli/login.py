"""`turnhall login` and `turnhall sign-up`."""

import getpass
import os
import re
import sys
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import chosen_server
from turnhall.cli.common.logins import Logins, read_logins, save_logins, token_for
from turnhall.cli.common.options import JsonFlag, clean_argument
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.passwords import Passwords, origin
from turnhall.client import HallClient
from turnhall.client.calls import get_caller
from turnhall.client.labels import role_name
from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.files.text import decode_secret
from turnhall.files.user_names import user_name
from turnhall.runtime.folders import data_folder
from turnhall.runtime.limits import KB
from turnhall.v1 import accounts_pb2
from turnhall.v1.sign_in_pb2 import GetLinkRequest, SignInRequest, SignUpRequest, UseLinkRequest

# What mail, chat programs and shells leave around a pasted token.
_WRAPPING = "\"'`“”‘’«»<> \t\r\n\u00a0\u200b\ufeff"
_PRIVATE_ADDRESS = re.compile(r"grpcs://|unix:|(grpc://)?(localhost|127\.[\d.]+|\[::1\]):")
_ADDRESS_HELP = "The hall: HOST:PORT, or grpcs://HOST:PORT with TLS."


def login(
    address: Annotated[str | None, Argument(metavar="[ADDRESS]", help=_ADDRESS_HELP)] = None,
    token: Annotated[
        str | None,
        Option("--token", metavar="TOKEN", help="Default: ask for it, or read standard input."),
    ] = None,
    name: Annotated[
        str | None,
        Option("--name", metavar="NAME", help="Ask for this user's password, and not a token."),
    ] = None,
    link: Annotated[
        str | None,
        Option("--link", metavar="LINK", help="Set your password first, by a one-time link."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Sign in, so that commands use that hall. With no address: who am I?

    Without a terminal, the token or the password is read from standard input.
    """
    ways = sum(way is not None for way in (token, name, link))
    if ways > 1:
        raise InputError("give only one of --token, --name and --link.")
    if address is None and not ways:
        server = chosen_server(None, None)
        _show(server, _caller(server, token_for(server)) if server else None, as_json)
        return
    server = _server(address)
    with HallClient(server) as client:
        if name is not None:
            password = Passwords().ask(f"Password of {clean_argument(name)}")
            request = SignInRequest(name=clean_argument(name), password=password, origin=origin())
            secret = client.sign_in.SignIn(request).session.secret
        elif link is not None:
            key = clean_argument(link.strip(_WRAPPING)).rstrip("/.").rpartition("/")[2]
            notice(f"This link is for {client.sign_in.GetLink(GetLinkRequest(key=key)).name}.")
            use = UseLinkRequest(key=key, password=Passwords().ask_new(), origin=origin())
            secret = client.sign_in.UseLink(use).session.secret
        else:
            secret = _clean_token(_asked_token(server) if token is None else token)
    _save(server, secret, as_json)


def sign_up(
    address: Annotated[str, Argument(metavar="ADDRESS", help=_ADDRESS_HELP)],
    name: Annotated[str, Argument(metavar="NAME", help="Everyone sees it beside your bots.")],
    contest: Annotated[
        str, Option("--contest", metavar="CONTEST", help="A contest that admits newcomers.")
    ] = "",
    code: Annotated[str, Option("--code", metavar="CODE", help="Its code, if it has one.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Make an account and sign in to it, where the hall or a contest allows that.

    Without a terminal, the password is read from standard input.
    """
    server = _server(address)
    request = SignUpRequest(
        name=user_name(name),
        contest=clean_argument(contest),
        code=clean_argument(code),
        origin=origin(),
    )
    request.password = Passwords().ask_new()
    with HallClient(server) as client:
        _save(server, client.sign_in.SignUp(request).session.secret, as_json)


def _server(address: str | None) -> str:
    server = (address or "").strip().rstrip("/") or chosen_server(None, None)
    if not server:
        raise InputError("say which hall: turnhall login HOST:PORT")
    # A damaged file should stop the command before a link is used up.
    read_logins()
    if not _PRIVATE_ADDRESS.match(server):
        notice(
            f"{server} is not grpcs://, so a token or a password crosses the network in the clear."
        )
    return server


def _save(server: str, secret: str, as_json: bool) -> None:
    user = _caller(server, secret)
    save_logins(Logins(server, read_logins().tokens | {server: secret}))
    for variable, saved in (("TURNHALL_SERVER", server), ("TURNHALL_TOKEN", secret)):
        if (os.environ.get(variable) or saved) != saved:
            notice(f"{variable} is set, and counts before this login. Unset it.")
    _show(server, user, as_json)


def _asked_token(server: str) -> str:
    if sys.stdin is None:
        return ""
    if not sys.stdin.isatty():
        return decode_secret(sys.stdin.buffer.read(KB), "standard input")
    notice("To sign in with a password instead, give --name NAME.")
    try:
        return getpass.getpass(printable(f"Token for {server} (not shown): "))
    except (EOFError, UnicodeError):
        return ""


def _clean_token(pasted: str) -> str:
    token = pasted.strip(_WRAPPING)
    if not token:
        raise InputError("no token was given. To sign in with a password, give --name NAME.")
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
