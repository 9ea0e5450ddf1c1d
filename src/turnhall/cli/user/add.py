"""`turnhall user add`: one user, or a class from a table."""

import json
import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import counted, notice
from turnhall.cli.user.class_list import ROLES, new_user, read_class_list
from turnhall.cli.user.commands import OutOption, all_users, whole_links
from turnhall.cli.user.token_output import token_output
from turnhall.errors import InputError
from turnhall.files.tables import table_bytes
from turnhall.files.user_names import as_read
from turnhall.runtime.account_settings import site_url
from turnhall.v1 import accounts_pb2 as pb

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods")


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
    with_links: Annotated[
        bool, Option("--links", help="Also print each one's link to set a password.")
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
    # A bad setting must not stop the command once the tokens are made.
    site_url()
    with token_output(out) as write, open_hall(server, data) as client:
        if skip_existing:
            taken = {as_read(user.name) for user in all_users(client)}
            users = [user for user in users if as_read(user.name) not in taken]
        wanted = [pb.User(name=u.name, role=pb.Role.Value(f"ROLE_{u.role.upper()}")) for u in users]
        request = pb.AddUsersRequest(users=wanted)
        made = client.accounts.AddUsers(request) if users else pb.AddUsersResponse()
        # Standard error that is no terminal may be a log, and a link is as secret as a token.
        shows_link = not (table or out or as_json or with_links) and os.isatty(2)
        rows = [u._asdict() | {"token": t} for u, t in zip(users, made.tokens, strict=True)]
        links = whole_links(client, made.links) if as_json or with_links or shows_link else []
        if as_json or with_links:
            # A hall of release 1 gives none.
            rows = [row | {"link": link or ""} for row, link in zip_longest(rows, links)]
        if as_json:
            write(json.dumps({"users": rows}, ensure_ascii=False) + "\n")
        elif table:
            write(_token_table(rows, with_links))
        else:
            write("".join(f"{row[k]}\n" for row in rows for k in ("token", "link") if row.get(k)))
    added = f"{users[0].name} ({users[0].role})" if len(users) == 1 else counted(len(users), "user")
    notice(f"Added {added}. A token is shown only once; `turnhall user token` makes another.")
    if shows_link and any(links):
        notice(f"They can set a password, once, at {links[0]}")
    elif any(made.links) and not links:
        notice("For links to set passwords, add users with --links, or run `turnhall user link`.")


def _token_table(rows: Sequence[dict[str, str]], with_links: bool) -> str:
    """With links it is for a spreadsheet, and Excel reads UTF-8 only after a byte order mark."""
    columns = ("name", "role", "token", "link") if with_links else ("name", "role", "token")
    text = table_bytes(columns, ([row[column] for column in columns] for row in rows))
    # `cut` and `read` would take the CR for a part of the token.
    return text.decode("utf-8" if with_links else "utf-8-sig").replace("\r\n", "\n")
