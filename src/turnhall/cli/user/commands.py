"""`turnhall user list|token|revoke|audit`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.views.audit import print_audit
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.user.token_output import token_output
from turnhall.client import HallClient
from turnhall.client.hall import pages
from turnhall.client.labels import role_name
from turnhall.client.links import full_link
from turnhall.errors import InputError
from turnhall.gamekit import Json
from turnhall.runtime.account_settings import LINK_PATH, site_url
from turnhall.v1 import accounts_pb2 as pb

UserArgument = Annotated[str, Argument(metavar="NAME", help="The user.")]
OutOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write to this new file, which only you can read."),
]


def whole_links(client: HallClient, links: Sequence[str]) -> list[str]:
    whole = [full_link(link, client.address) for link in links]
    if not site_url() and (guessed := next((w for w in whole if w not in links), None)):
        notice(
            f"The hall doesn't know its site's address, so links begin with a guess: "
            f"{guessed.partition(LINK_PATH)[0]}. TURNHALL_SITE_URL sets it."
        )
    return whole


def user_list(
    server: ServerOption = None, data: DataOption = None, as_json: JsonFlag = False
) -> None:
    """List the accounts, with how many tokens each has."""
    with open_hall(server, data) as client:
        users: list[Json] = [
            {
                "name": user.name,
                "role": role_name(user),
                "tokens": user.token_count,
                "sessions": user.session_count,
                "password": user.has_password,
                "created": user.create_time.ToJsonString(),
            }
            for user in all_users(client)
        ]
    if as_json:
        print_json({"users": users})
    else:
        rows = [
            (
                *(u["name"], u["role"], str(u["tokens"]), u["created"][:10]),
                *("yes" if u["password"] else "no", str(u["sessions"])),
            )
            for u in users
        ]
        print_table([("Name", "Role", "Tokens", "Added", "Password", "Sessions"), *rows])


def user_token(
    name: UserArgument,
    label: Annotated[str, Option(metavar="TEXT", help="What it is for, in `user show`.")] = "",
    out: OutOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print one more token for yourself or a user. The others stay valid."""
    request = pb.IssueTokenRequest(name=clean_argument(name), label=clean_argument(label))
    with token_output(out) as write, open_hall(server, data) as client:
        token = client.accounts.IssueToken(request).token
        issued = json.dumps({"name": request.name, "token": token}, ensure_ascii=False)
        write(f"{issued if as_json else token}\n")


def user_revoke(
    name: UserArgument,
    token: Annotated[
        str | None, Option("--id", metavar="ID", help="Only this token, from `user show`.")
    ] = None,
    lock_out: Annotated[
        bool, Option("--lock-out", help="Also remove their password and OpenID Connect sign-in.")
    ] = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """End a user's tokens, sessions and link. Bots and results stay. Anyone may end their own."""
    if token is not None and not clean_argument(token):
        raise InputError("--id is empty. Leave it out to revoke every token.")
    request = pb.RevokeTokensRequest(
        name=clean_argument(name), id=clean_argument(token or ""), lock_out=lock_out
    )
    with open_hall(server, data) as client:
        revoked = client.accounts.RevokeTokens(request).revoked
    if as_json:
        print_json({"name": request.name, "revoked": revoked})
    else:
        say(f"Revoked {counted(revoked, 'token')} of {request.name}.")


def user_audit(
    server: ServerOption = None, data: DataOption = None, as_json: JsonFlag = False
) -> None:
    """List who did what to accounts, tokens, bots and friendly matches. For organizers."""
    with open_hall(server, data) as client:
        print_audit(client, as_json=as_json)


def all_users(client: HallClient) -> list[pb.User]:
    listed = pages(client.accounts.ListUsers, pb.ListUsersRequest())
    return [user for page in listed for user in page.users]
