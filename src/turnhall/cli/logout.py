"""`turnhall logout`."""

from contextlib import suppress
from typing import Annotated

from typer import Argument

from turnhall.cli.common.logins import logins_file, read_logins, save_logins
from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import notice, print_json, say
from turnhall.errors import Unreachable
from turnhall.runtime.account_settings import SESSION_PREFIX


def logout(
    address: Annotated[
        str | None, Argument(metavar="[ADDRESS]", help="Default: the hall last logged in to.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Forget a saved login, and end its session. A token stays valid: `user revoke` ends it."""
    logins = read_logins()
    server = (address or logins.server).strip().rstrip("/")
    secret = logins.tokens.pop(server, None)
    was_saved = secret is not None
    if server == logins.server:
        logins.server = ""
    if logins.tokens:
        save_logins(logins)
    else:
        logins_file().unlink(missing_ok=True)
    if secret and secret.startswith(SESSION_PREFIX):
        _end_session(server, secret)
    if as_json:
        print_json({"server": server, "logged_out": was_saved})
    else:
        say(f"Logged out of {server}." if was_saved else "No such login was saved.")


def _end_session(server: str, secret: str) -> None:
    from turnhall.client import HallClient, Refused
    from turnhall.v1.sign_in_pb2 import SignOutRequest

    try:
        # It is refused if it has ended already.
        with suppress(Refused), HallClient(server, secret) as client:
            client.sign_in.SignOut(SignOutRequest())
    except Unreachable:
        notice("The hall didn't answer, so the session lasts until it expires or you end it there.")
