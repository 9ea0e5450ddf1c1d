"""`turnhall contest roster`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import counted, notice, print_json
from turnhall.cli.contest.views import ContestArgument, fetch_contest
from turnhall.cli.user.token_output import token_output
from turnhall.client.links import full_link
from turnhall.client.rosters import add_roster


def roster(
    contest: ContestArgument,
    path: Annotated[Path, Argument(metavar="FILE.csv", help="With the columns `name` and `team`.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A new file for the table, with each person's link and token."),
    ] = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Make accounts and teams from a table: all of them, or none.

    Run it again to add people or to move them. Those who have an account keep it.
    """
    with token_output(out) as write, open_hall(server, data) as client:
        found = fetch_contest(client, contest)
        added = add_roster(client, found, path, lambda link: full_link(link, client.address))
        users = [
            {"name": user.name, "team": user.team, "token": user.token, "link": user.link}
            for user in added.users
        ]
        if out:
            write(added.table().decode())
        elif as_json:
            write(json.dumps({"users": users}, ensure_ascii=False) + "\n")
        else:
            write(added.table().decode("utf-8-sig"))
    if out and as_json:
        print_json({"users": users})
    teams, known = {user.team for user in added.users}, sum(not u.token for u in added.users)
    notice(
        f"{found.settings.name} has these {len(users):,} in {counted(len(teams), 'team')}."
        + f" {known:,} had an account already, and got no link or token." * bool(known)
        + f" Send each person their link from {out}." * bool(out and known < len(users))
    )
