"""Withdrawals on a real hall: the referee's results, the records and the ratings."""

import pytest

from tests.organizers.files import CRASHES
from tests.support.acting_worker import ActingWorker, batch
from tests.support.hall import running_hall
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb


@pytest.fixture
def idle_hall(tmp_path):
    """No worker until the test starts one, so nothing is played before the withdrawal."""
    with running_hall(tmp_path, workers=0) as hall:
        yield hall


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
