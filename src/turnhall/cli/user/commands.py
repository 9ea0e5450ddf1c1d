"""`turnhall user add|list|token|revoke|audit`."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.versions import typed
from turnhall.cli.common.views.audit import print_audit
from turnhall.cli.common.views.shapes import role_name
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.user.class_list import ROLES, NewUser, new_user, read_class_list
from turnhall.cli.user.token_output import token_output
from turnhall.client import HallClient
from turnhall.client.hall import pages
from turnhall.errors import InputError
from turnhall.files.tables import row_writer
from turnhall.gamekit import Json
from turnhall.v1 import accounts_pb2 as pb

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods")

UserArgument = Annotated[str, Argument(metavar="NAME", help="The user.")]
OutOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write to this new file, which only you can read."),
]


def user_add(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="One user, or a file that ends in .csv.")
    ] = None,
    table: Annotated[
        Path | None,
        Option("--csv", metavar="FILE", help="A class: a column name, and optionally role."),
    ] = None,
    column: Annotated[str, Option(metavar="TITLE", help="The column with the names.")] = "name",
    role: Annotated[str, Option("--role", metavar="ROLE", help=f"{', '.join(ROLES)}.")] = "author",
    skip_existing: Annotated[
        bool, Option("--skip-existing", help="Add only those who have no account yet.")
    ] = False,
    out: OutOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a user and print their token, or add a class and print a CSV of tokens. All or none."""
    if (name is None) == (table is None):
        raise InputError("give either a user's NAME or --csv FILE.")
    if name and name.lower().endswith(_TABLE_SUFFIXES):
        table = Path(name)
    users = read_class_list(table, column, role) if table else [new_user(name or "", role)]
    with token_output(out) as write, open_hall(server, data) as client:
        if skip_existing:
            taken = {user.name.casefold() for user in _all_users(client)}
            users = [user for user in users if user.name.casefold() not in taken]
        wanted = [pb.User(name=u.name, role=pb.Role.Value(f"ROLE_{u.role.upper()}")) for u in users]
        tokens = client.accounts.AddUsers(pb.AddUsersRequest(users=wanted)).tokens if users else []
        if as_json:
            rows = [u._asdict() | {"token": t} for u, t in zip(users, tokens, strict=True)]
            write(json.dumps({"users": rows}, ensure_ascii=False) + "\n")
        else:
            write(_token_table(users, tokens) if table else "".join(f"{t}\n" for t in tokens))
    added = f"{users[0].name} ({users[0].role})" if len(users) == 1 else counted(len(users), "user")
    notice(f"Added {added}. A token is shown only once; `turnhall user token` makes another.")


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
                "created": user.create_time.ToJsonString(),
            }
            for user in _all_users(client)
        ]
    if as_json:
        print_json({"users": users})
    else:
        rows = [(u["name"], u["role"], str(u["tokens"]), u["created"][:10]) for u in users]
        print_table([("Name", "Role", "Tokens", "Added"), *rows])


def user_token(
    name: UserArgument,
    out: OutOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print one more token for a user. Their others stay valid."""
    request = pb.IssueTokenRequest(name=typed(name))
    with token_output(out) as write, open_hall(server, data) as client:
        token = client.accounts.IssueToken(request).token
        issued = json.dumps({"name": request.name, "token": token}, ensure_ascii=False)
        write(f"{issued if as_json else token}\n")


def user_revoke(
    name: UserArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """End all of a user's tokens. Their bots and results stay. Anyone may revoke their own."""
    request = pb.RevokeTokensRequest(name=typed(name))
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


def _all_users(client: HallClient) -> list[pb.User]:
    listed = pages(client.accounts.ListUsers, pb.ListUsersRequest())
    return [user for page in listed for user in page.users]


def _token_table(users: Sequence[NewUser], tokens: Sequence[str]) -> str:
    text = io.StringIO(newline="")
    write_row = row_writer(text)
    write_row(("name", "role", "token"))
    for user, token in zip(users, tokens, strict=True):
        write_row((*user, token))
    # `cut` and `read` would take the CR for a part of the token.
    return text.getvalue().replace("\r\n", "\n")
