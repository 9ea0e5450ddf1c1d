"""The tournaments of `turnhall demo`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.tournaments.following import Follower
from turnhall.cli.common.tournaments.steps import create_or_resume, stopped_on_leaving
from turnhall.cli.common.views.leaderboards import (
    fetch_leaderboard,
    leaderboard_json,
    print_leaderboard,
)
from turnhall.cli.common.views.tournament_json import report_json
from turnhall.client import HallClient
from turnhall.gamekit import Game
from turnhall.games.registry import game_named, own_games
from turnhall.house import QUICK_HOUSE_REFERENCES
from turnhall.tournaments.plan import LADDER, ROUND_ROBIN
from turnhall.tournaments.settings import LADDER_OPENINGS
from turnhall.v1 import bot_protocol_pb2, records_pb2
from turnhall.v1 import tournaments_pb2 as pb

_GAMES_OF_A_PAIRING = 10
_MOVE_TIME_MS = 1000
_PACE_MS = 600


def play_round_robins(client: HallClient, data: Path | None, as_json: bool) -> None:
    notice("The house bots play a round-robin in each game.")
    games = list(map(game_named, own_games()))
    stage = pb.Stage(format=ROUND_ROBIN, games=_GAMES_OF_A_PAIRING)
    with stopped_on_leaving(client, pb.CHANGE_PAUSE) as tournament_ids:
        for game in games:
            request = _request(f"demo-{game.rulesets[0]}", game, stage)
            tournament_ids.append(create_or_resume(client, request).id)
        reports = [Follower(client, each, data).follow() for each in tournament_ids]
    boards = [fetch_leaderboard(client, game.rulesets[0]) for game in games]
    if as_json:
        print_json(
            {
                "tournaments": [report_json(report) for report in reports],
                "leaderboards": [leaderboard_json(board) for board in boards],
            }
        )
        return
    for board in boards:
        say()
        print_leaderboard(board)


@contextlib.contextmanager
def ladder_running(client: HallClient) -> Iterator[None]:
    first_game = game_named(own_games()[0])
    request = _request("demo-ladder", first_game, pb.Stage(format=LADDER, games=2))
    request.settings.pace_ms, request.settings.open_entry = _PACE_MS, True
    with stopped_on_leaving(client, pb.CHANGE_PAUSE) as tournament_ids:
        tournament_ids.append(create_or_resume(client, request).id)
        yield


def _request(name: str, game: Game, stage: pb.Stage) -> pb.CreateTournamentRequest:
    return pb.CreateTournamentRequest(
        settings=pb.TournamentSettings(
            name=name,
            ruleset=records_pb2.Ruleset(name=game.rulesets[0]),
            stages=[stage],
            clock=bot_protocol_pb2.Clock(move_time_ms=_MOVE_TIME_MS),
            openings=0 if game.has_chance else LADDER_OPENINGS,
        ),
        entries=[pb.Entry(bot=bot) for bot in QUICK_HOUSE_REFERENCES],
        start=True,
        resume_key=name,
    )
