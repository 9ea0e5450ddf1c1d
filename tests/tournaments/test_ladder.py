import random
from collections import Counter

import pytest

from tests.tournaments.playing import Run, by_luck, one_stage

LADDER = one_stage("ladder")


def by_strength(game):
    """Each entrant is somewhat stronger than the one before."""
    luck = random.Random(game.number)
    return [round(10 * entrant + luck.gauss(0, 15)) for entrant in game.seats]


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_a_ladder_keeps_about_two_blocks_in_flight_and_leaves_nobody_out(seats):
    for bots in (seats, seats + 1, 17, 33):
        run = Run(one_stage("ladder", seats=seats, games=seats), bots, by_luck(1), order=bots)
        for _ in range(20):
            assert 20 <= len(run.play(10).waiting) <= 72
        games = run.played + run.waiting
        assert sorted(game.number for game in games) == list(range(len(games)))
        assert {len(set(game.seats)) for game in games} == {seats}
        assert {bot for game in games for bot in game.seats} == set(range(bots))


def test_games_go_to_near_rivals_and_the_table_follows_the_ratings():
    run = Run(LADDER, 10, by_strength).play(1500)
    gaps = Counter(abs(game.seats[0] - game.seats[1]) for game in run.played[500:])
    assert gaps[1] + gaps[2] > 0.6 * 1000
    assert [row.entrant for row in run.report().rows] == list(range(9, -1, -1))
    assert len(run.tally.duels) <= 45


def test_a_newcomer_gets_most_games_and_a_retired_version_none():
    run = Run(LADDER, 8, by_luck(1)).play(1000)
    known = len(run.blocks)
    run.entrants, run.retired = 9, {3}
    games = list(run.play(40).blocks[known].all_games())
    assert all(8 in game.seats and 3 not in game.seats for game in games)


def test_a_bot_that_always_wins_does_not_take_all_the_games():
    def scores(game):
        return [9 if bot == 0 else by_luck(bot)(game)[0] for bot in game.seats]

    run = Run(LADDER, 6, scores)
    played = {row.entrant: row.played for row in run.play(1500).report().rows}
    assert min(played.values()) > 150


def test_a_ladder_waits_until_enough_bots_are_active():
    run = Run(LADDER, 1)
    assert run.blocks == []
    run.entrants = 2
    run.open()
    run.retired.add(0)
    assert len(run.play().played) == 72


def test_a_ladder_stops_at_the_limit_of_games(monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_TOURNAMENT_GAMES", "101")
    assert len(Run(LADDER, 3).play().played) == 100
