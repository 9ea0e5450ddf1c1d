"""Sends a roster's table to a hall, and makes the tables that come back: links, and marks."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from turnhall.client.errors import Refused
from turnhall.client.hall import HallClient
from turnhall.errors import InputError
from turnhall.files.notices import warn
from turnhall.files.tables import column_titles, lost_letters_advice, read_table, table_bytes
from turnhall.v1 import contests_pb2 as pb

_OWN_COLUMNS = ("name", "team", "token", "link")


class Roster(NamedTuple):
    users: list[pb.RosterRow]
    other_titles: list[str]
    other_cells: list[list[str]]
    """For each user."""

    def table(self) -> bytes:
        rows = (
            [user.name, user.team, *others, user.token, user.link]
            for user, others in zip(self.users, self.other_cells, strict=True)
        )
        return table_bytes(["name", "team", *self.other_titles, "token", "link"], rows)


def add_roster(
    client: HallClient, contest: pb.Contest, path: Path, whole_link: Callable[[str], str]
) -> Roster:
    """Where teams are of one, the column `team` may be left out."""
    required = ["name", "team"] if contest.settings.team_size > 1 else ["name"]
    titles = column_titles(path, required, "document_mb")
    others = [column for column in titles if column not in _OWN_COLUMNS]
    optional = [*["team"] * ("team" not in required), *others]
    rows = list(read_table(path, required, "document_mb", optional))
    if not rows:
        raise InputError(f'{path} has no names under "name".')
    for line, cells in rows:
        if advice := lost_letters_advice(cells[0]) or lost_letters_advice(cells[1]):
            raise InputError(f"{path}, line {line}: {advice} Nobody was added.")
    request = pb.AddRosterRequest(
        contest=contest.settings.name,
        users=[pb.RosterRow(name=cells[0], team=cells[1]) for _, cells in rows],
    )
    try:
        users = list(client.contests.AddRoster(request).users)
    except Refused as refusal:
        lines = {f"users.{index}": line for index, (line, _) in enumerate(rows)}
        if refusal.field not in lines:
            raise
        where = f"{path}, line {lines[refusal.field]}"
        raise InputError(f"{where}: {refusal} Nobody was added.") from None
    alone = [line for line, cells in rows if not cells[1]]
    if "team" in required and 0 < len(alone) < len(rows):
        warn(
            f"{path}: rows with no team: {len(alone):,} (the first is line {alone[0]}). Each of"
            " those people is a team of one. If cells were merged, write the team in every row, and"
            " add the roster again."
        )
    for user in users:
        user.link = whole_link(user.link)
    return Roster(users, [titles[each] for each in others], [cells[2:] for _, cells in rows])


def marks_table(marks: pb.GetMarksResponse) -> bytes:
    rows = []
    for row in marks.marks:
        shares = (round(row.baselines[name], 4) for name in marks.baselines)
        rows.append([row.name, row.team, row.bot, *shares, row.rank or ""])
    return table_bytes(["name", "team", "bot", *marks.baselines, "rank"], rows)
