"""Withdrawals on a real hall: the referee's results, the records and the ratings."""

import json

import pytest

from tests.organizers.files import CRASHES, FIRST_FREE, LAST_FREE, ask, by_name, table
from tests.sharing.people import Slot
from tests.support.acting_worker import ActingWorker, batch
from tests.support.processes import run_cli, wait_for
from turnhall.v1 import bots_pb2, leaderboards_pb2
from turnhall.v1 import tournaments_pb2 as pb


def withdraw(hall, tournament, bot):
    request = pb.WithdrawBotRequest(tournament_id=tournament, bot=bot)
    hall.client().tournaments.WithdrawBot(request)


def test_a_rival_that_would_crash_wins_from_either_seat(idle_hall):
    hall = idle_hall
    request = bots_pb2.SubmitBotRequest(file_name="bad.py", chunk=CRASHES.encode(), unchecked=True)
    bad = hall.client().bots.SubmitBot(iter([request])).version.reference
    tournaments = [hall.create((bad, "house:greedy"), game) for game in ("dots", "krestoslovitsa")]
    for tournament in tournaments:
        withdraw(hall, tournament, "house:greedy")
    hall.start("worker", "--workers", 1)
    for tournament in tournaments:
        rows = hall.finish(tournament).standings.rows
        assert [(r.player.bot, r.wins, dict(r.forfeits), r.rating.rating) for r in rows] == [
            (bad, 2, {}, 1500),
            ("house:greedy", 0, {}, 1500),
        ]
        for match in hall.exported(tournament):
            [winner] = match.record.winners
            assert (match.summary.players[winner].bot, match.record.scores) == (bad, [0, 0])
        forfeited = pb.ListMatchesRequest(tournament_id=tournament, forfeits_only=True)
        assert not hall.client().tournaments.ListMatches(forfeited).matches


def test_games_that_a_worker_claimed_before_the_withdrawal_are_walkovers(idle_hall):
    hall, worker = idle_hall, ActingWorker(idle_hall.client(idle_hall.worker_token))
    tournament = hall.create()
    game = worker.claim()[0]
    verdicts = worker.send(batch(game.match_id, [(0, "a1-b1")]))
    withdraw(hall, tournament, "house:random")
    verdicts += worker.send(batch(game.match_id, [(1, "resign")], after=1))
    assert not any(verdict.HasField("refusal") for verdict in verdicts)
    [match] = hall.exported(tournament)
    assert match.summary.players[0].bot == "house:random"
    assert (match.summary.ranks, match.summary.forfeits) == ([2, 1], ["withdrawn", ""])


def test_rate_and_the_leaderboard_leave_out_what_the_standings_ratings_do(idle_hall, tmp_path):
    hall, out = idle_hall, tmp_path / "out"
    bots = [
        hall.client().bots.SubmitBot(iter([request])).version.reference
        for request in (
            bots_pb2.SubmitBotRequest(file_name=name, chunk=source.encode(), unchecked=True)
            for name, source in (("first.py", FIRST_FREE), ("last.py", LAST_FREE))
        )
    ]
    field = (*bots, bots[0], "house:greedy", "house:random")
    tournament = hall.create(field, options='{"size": "3x3"}', games=6)
    for bot in field[3:]:
        withdraw(hall, tournament, bot)
    hall.start("worker", "--workers", 1)
    ruleset = hall.finish(tournament).tournament.settings.ruleset
    hall.cli("tournament", "export", tournament, "--out", out, "--format", "csv")
    games = table(out / "games.csv")
    played = [game for game in games if not game["first_forfeit"] + game["second_forfeit"]]
    assert [game["repeat"] for game in played] == list("000101") * 3
    assert {g["result"] for g in games if g["first_forfeit"] and g["second_forfeit"]} == {"0"}

    rated = by_name(json.loads(run_cli("rate", out / "games.csv", "--json").stdout))
    for name, row in by_name(ask(hall, "tournament", "show", tournament)).items():
        for key in ("rating", "rating_low", "rating_high"):
            assert rated[name][key] == pytest.approx(row[key], abs=0.01)

    request = leaderboards_pb2.GetLeaderboardRequest(key=ruleset.id, fresh=True)
    board = hall.client().leaderboards.GetLeaderboard(request).leaderboard
    # Of 60 games, 42 are walkovers and 6 are of one bot against itself.
    assert (board.games, [row.played for row in board.rows]) == (12, [12, 12])


def test_a_ladder_drops_a_withdrawn_bots_games_and_plays_on(idle_hall):
    hall, slot = idle_hall, Slot(idle_hall)
    ladder = hall.create(format="ladder", openings=0)
    slot.take()
    withdraw(hall, ladder, "house:random")
    slot.send(*(batch(game.match_id, [(0, "resign")]) for game in slot.run.games))
    slot.release()
    slot.play_out()
    report = hall.tournament(ladder)
    assert [row.played for row in report.standings.rows] == [0, 0] and not report.tournament.games

    hall.cli("tournament", "enter", ladder, "house:strong")
    wait_for(slot.take, "the newcomer's games")
    slot.send(batch(slot.run.games[0].match_id, [(0, "resign")]))
    [match] = hall.exported(ladder)
    assert {player.name for player in match.summary.players} == {"house:greedy", "house:strong"}
