"""Fetches a leaderboard whole, and shows it in the terminal or as JSON."""

import json
from collections.abc import Sequence

from turnhall.bots.params import with_settings
from turnhall.cli.common.output import counted, say
from turnhall.cli.common.views.tables import print_ratings
from turnhall.client.hall import HallClient, pages
from turnhall.client.rows import rated_json
from turnhall.gamekit import Json
from turnhall.v1 import leaderboards_pb2 as pb
from turnhall.v1.tournaments_pb2 import Standing


def fetch_leaderboard(client: HallClient, key: str, all_versions: bool = False) -> pb.Leaderboard:
    request = pb.GetLeaderboardRequest(key=key, all_versions=all_versions, fresh=True)
    first, *others = pages(client.leaderboards.GetLeaderboard, request)
    board: pb.Leaderboard = first.leaderboard
    for page in others:
        board.rows.extend(page.leaderboard.rows)
    return board


def leaderboard_json(board: pb.Leaderboard) -> Json:
    return {
        "game": board.ruleset.name,
        "key": board.key,
        "former_key": board.former_key,
        "rules": json.loads(board.ruleset.options_json or "{}"),
        "games": board.games,
        "bots": board.bots,
        "standings": [rated_json(row) for row in board.rows],
    }


def print_leaderboard(board: pb.Leaderboard) -> None:
    if not board.rows:
        say(f"No rated game of {board.ruleset.name} has been played yet.")
        return
    say(f"Leaderboard of {board.ruleset.name}, from {counted(board.games, 'game')}\n")
    print_versions(board.rows)


def print_versions(rows: Sequence[Standing]) -> None:
    """Two authors may use one name, so a row is named by its whole reference."""
    print_ratings(
        [
            rated_json(row) | {"name": with_settings(row.player.bot, row.player.params)}
            for row in rows
        ]
    )
