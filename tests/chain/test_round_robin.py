"""Whole tournaments through Celery, the referee and Redis."""

import pytest

from turnhall.v1 import leaderboards_pb2


@pytest.mark.parametrize("game", ["dots", "krestoslovitsa"])
def test_a_round_robin_is_played_counted_and_rated(hall, game):
    finished = hall.finish(cup := hall.create(game=game, games=10, seed="1"))
    rows = finished.standings.rows
    assert [row.player.name for row in rows] == ["house:greedy", "house:random"]
    assert [row.played for row in rows] == [10, 10]
    assert not any(row.forfeits for row in rows)
    matches = hall.exported(cup)
    assert [match.summary.number for match in matches] == list(range(10))
    request = leaderboards_pb2.GetLeaderboardRequest(key=game, fresh=True)
    board = hall.client("").leaderboards.GetLeaderboard(request).leaderboard
    assert [row.wins for row in board.rows] == [row.wins for row in rows]
    assert board.rows[0].rating.low > board.rows[1].rating.high
