"""`turnhall user show|password|link|sign-out|unlink-provider`: how an account signs in."""

import json
from typing import Annotated

from google.protobuf.timestamp_pb2 import Timestamp
from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.logins import read_logins, save_logins
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.passwords import Passwords, origin
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_json
from turnhall.cli.user.commands import OutOption, UserArgument, whole_links
from turnhall.cli.user.token_output import token_output
from turnhall.client import HallClient
from turnhall.client.calls import get_caller
from turnhall.client.labels import role_name
from turnhall.gamekit import Json
from turnhall.v1 import accounts_pb2 as pb
from turnhall.v1.sign_in_pb2 import ChangePasswordRequest

OwnByDefault = Annotated[str, Argument(metavar="[NAME]", help="The user. Default: yourself.")]


def user_show(
    name: OwnByDefault = "",
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List an account's tokens and sessions, with the ids that `revoke` and `sign-out` take."""
    with open_hall(server, data) as client:
        account = client.accounts.GetAccount(pb.GetAccountRequest(name=_name_or_own(client, name)))
    user = account.user
    if as_json:
        print_json(
            {
                "name": user.name,
                "role": role_name(user),
                "password": user.has_password,
                "provider": user.has_identity,
                "link_expires": time_json(user.link_expire_time),
                "tokens": list(map(_credential_json, account.tokens)),
                "sessions": list(map(_credential_json, account.sessions)),
            }
        )
        return
    password = "a password" if user.has_password else "no password"
    provider = ", and signs in through the provider" if user.has_identity else ""
    say(f"{user.name} ({role_name(user)}) has {password}{provider}.")
    if user.HasField("link_expire_time"):
        say(f"A link to set the password works until {_utc_minute(user.link_expire_time)} UTC.")
    rows = [
        (
            kind,
            c.id,
            _utc_minute(c.create_time),
            _utc_minute(c.expire_time),
            c.label,
            "in use" * c.current,
        )
        for kind, credentials in (("token", account.tokens), ("session", account.sessions))
        for c in credentials
    ]
    if rows:
        print_table([("Kind", "Id", "Made (UTC)", "Expires", "For", ""), *rows])


def user_password(
    server: ServerOption = None, data: DataOption = None, as_json: JsonFlag = False
) -> None:
    """Set your password, and end your other sessions.

    Without a terminal, it reads a line with your old password, if any, then one with the new.
    """
    with open_hall(server, data) as client:
        user, passwords = get_caller(client), Passwords()
        old = passwords.ask("Present password") if user.has_password else ""
        request = ChangePasswordRequest(
            old_password=old, password=passwords.ask_new(), origin=origin()
        )
        session = client.sign_in.ChangePassword(request).session.secret
    logins = read_logins()
    if session and logins.tokens.get(client.address) == client.token:
        logins.tokens[client.address] = session
        save_logins(logins)
    if as_json:
        print_json({"name": user.name})
    else:
        say(f"The password of {user.name} is set.")


def user_link(
    name: UserArgument,
    out: OutOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print a one-time link for a user to set their password. Any earlier one stops working."""
    with token_output(out) as write, open_hall(server, data) as client:
        made = client.accounts.CreateLink(pb.CreateLinkRequest(name=clean_argument(name)))
        [link] = whole_links(client, [made.link])
        shown = {"name": made.name, "link": link, "expires": time_json(made.expire_time)}
        write(f"{json.dumps(shown, ensure_ascii=False) if as_json else link}\n")
    notice(
        f"Send it only to {made.name}. It works once, until {_utc_minute(made.expire_time)} UTC."
    )


def user_sign_out(
    name: OwnByDefault = "",
    session: Annotated[
        str, Option("--id", metavar="ID", help="Only this session, from `user show`.")
    ] = "",
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """End a user's sessions, in browsers and terminals. Their tokens and password stay."""
    with open_hall(server, data) as client:
        request = pb.EndSessionsRequest(name=_name_or_own(client, name), id=clean_argument(session))
        ended = client.accounts.EndSessions(request).ended
    if as_json:
        print_json({"name": request.name, "ended": ended})
    else:
        say(f"Ended {counted(ended, 'session')} of {request.name}.")


def user_unlink_provider(
    name: OwnByDefault = "",
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Stop the hall's OpenID Connect provider from signing a user in."""
    with open_hall(server, data) as client:
        request = pb.UnlinkIdentityRequest(name=_name_or_own(client, name))
        client.accounts.UnlinkIdentity(request)
    if as_json:
        print_json({"name": request.name})
    else:
        say(f"The provider no longer signs {request.name} in.")


def _name_or_own(client: HallClient, name: str) -> str:
    return clean_argument(name) or get_caller(client).name


def _credential_json(credential: pb.Credential) -> Json:
    return {
        "id": credential.id,
        "label": credential.label,
        "created": time_json(credential.create_time),
        "expires": time_json(credential.expire_time),
        "current": credential.current,
    }


def _utc_minute(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M}" if time.seconds else "-"
