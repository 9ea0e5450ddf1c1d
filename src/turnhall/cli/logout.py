"""`turnhall logout`."""

from typing import Annotated

from typer import Argument

from turnhall.cli.common.logins import logins_file, read_logins, save_logins
from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import print_json, say


def logout(
    address: Annotated[
        str | None, Argument(metavar="[ADDRESS]", help="Default: the hall last logged in to.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Forget a saved token. It stays valid: `user revoke` ends it."""
    logins = read_logins()
    server = (address or logins.server).strip().rstrip("/")
    was_saved = logins.tokens.pop(server, None) is not None
    if server == logins.server:
        logins.server = ""
    if logins.tokens:
        save_logins(logins)
    else:
        logins_file().unlink(missing_ok=True)
    if as_json:
        print_json({"server": server, "logged_out": was_saved})
    else:
        say(f"Logged out of {server}." if was_saved else "No such login was saved.")
