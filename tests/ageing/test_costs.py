"""Nothing costs more as the hall grows old or large. Reads are counted, not timed."""

import asyncio
import contextlib
import queue
from functools import partial
from unittest import mock

import pytest

from tests.ageing.roles import HOUSE
from turnhall.v1 import referee_pb2
from turnhall_services.coordinator.tournaments import matches
from turnhall_services.store import tournaments


def test_an_archived_game_leaves_under_20_bytes_in_redis(roles):
    ladder, sizes = roles.create(openings=4), []
    for games in (500, 2000):
        roles.play(games)
        roles.change(ladder, "archive")
        sizes.append(roles.redis_bytes())
    assert (sizes[1] - sizes[0]) / 2000 < 20


@pytest.mark.usefixtures("small_segments")
def test_a_restart_and_a_page_read_no_more_of_an_old_ladder(roles):
    ladder, costs = roles.create(), []

    def use(restarted):
        restarted.director.advance(ladder)
        restarted.standings(ladder)
        restarted.leaderboard()
        restarted.match(f"{ladder}-50")
        assert len(restarted.page(tournament_id=ladder, page_size=10).matches) == 10
        assert len(restarted.page(bot=HOUSE[0], page_size=10).matches) == 10
        assert [m.number for m in restarted.page(tournament_id=ladder, forfeits_only=True).matches]

    for games in (80, 720):
        roles.play(games, forfeits={3})
        roles.change(ladder, "archive")
        with (restarted := roles.another()).counting() as cost:
            use(restarted)
        costs.append(cost)
    young, old = costs
    assert old["files"] <= 10
    assert old["replies"] < 1.3 * young["replies"] and old["bytes"] < 1.3 * young["bytes"]


@pytest.mark.usefixtures("small_segments")
def test_a_search_that_finds_nothing_reads_only_some_files_in_each_call(roles):
    ladder = roles.create()
    roles.play(600)
    roles.change(ladder, "archive")
    with (restarted := roles.another()).counting() as cost:
        page = restarted.page(tournament_id=ladder, entrants=[0, 99])
    assert (list(page.matches), bool(page.next_page_token)) == ([], True)
    assert cost["files"] <= 21


def finish_cups(roles, count):
    for _ in range(count):
        roles.create("round-robin", openings=1)
        roles.play(forfeits={1})


def test_a_leaderboards_refresh_reads_no_more_after_many_tournaments(roles):
    costs = []
    for cups in (3, 27):
        finish_cups(roles, cups)
        roles.leaderboard()
        ladder = roles.create()
        roles.play(10)
        with (restarted := roles.another()).counting() as cost:
            board = restarted.leaderboard()
        costs.append(cost)
        roles.change(ladder, "finish")
    young, old = costs
    assert old["replies"] == young["replies"] and old["bytes"] < 1.2 * young["bytes"]
    assert board.games == 30 * 6 + 20
    assert sum(row.forfeits["crash"] for row in board.rows if row.forfeits) == 30
    assert roles.recomputing().leaderboard() == board


def test_a_bots_games_are_paged_without_going_over_all_its_tournaments(roles, monkeypatch):
    monkeypatch.setattr(matches, "_MAX_SCANNED", 300)
    monkeypatch.setattr(tournaments, "_NEWEST", 4)
    for _ in range(10):
        cup = roles.create("round-robin", HOUSE[:1] * 2)
        roles.play()
        roles.change(cup, "archive")
    assert roles.page(bot=HOUSE[0], forfeits_only=True).next_page_token
    token, listed, replies = "", [], []
    for _ in range(13):
        with roles.counting() as cost:
            page = roles.page(bot=HOUSE[0], page_size=3, page_token=token)
        token = page.next_page_token
        listed += page.matches
        replies.append(cost["replies"])
    assert listed == roles.listed(bot=HOUSE[0])[:39]
    assert max(replies) <= min(replies) + 6


def test_two_coordinators_fold_a_tournament_only_once(roles, monkeypatch):
    finish_cups(roles, 2)
    other, fold = roles.another(), roles.store.leaderboards.fold

    def overtaken(*arguments):
        finish_cups(other, 1)
        other.leaderboard()
        fold(*arguments)

    monkeypatch.setattr(roles.store.leaderboards, "fold", overtaken)
    assert roles.leaderboard().games == 12
    finish_cups(other, 1)
    assert other.leaderboard().games == 24


def test_the_sweep_does_not_read_an_idle_tournaments_results_again(roles):
    cup = roles.create("round-robin", games=200)
    roles.play(300)
    roles.director.advance(cup)
    roles.tallies._held.forget(cup)
    with roles.counting() as cost:
        roles.director.advance(cup)
    assert cost["bytes"] < 300


def test_the_sweep_passes_over_waiting_tournaments_until_one_has_a_result(roles):
    cups = [roles.create("swiss") for _ in range(5)]
    roles.director.advance_running()
    with mock.patch.object(roles.director, "advance") as advance:
        roles.director.advance_running()
        assert not advance.called
        roles.play(1, advance=False)
        roles.director.advance_running()
    [(advanced,)] = [call.args for call in advance.call_args_list]
    assert [roles.store.results.count(cup) for cup in cups] == [cup == advanced for cup in cups]


def test_a_pairing_is_spread_over_slots_only_if_they_have_no_other_work(roles):
    roles.create("round-robin", bots=HOUSE[:2], games=20)
    roles.play(2, game_ms=100)
    assert len(roles.store.leases.claim("test").numbers) == 9
    other = roles.create("round-robin", bots=HOUSE[:2], games=20)
    leases = [roles.store.leases.claim("test") for _ in range(3)]
    assert [len(each.numbers) for each in leases if each.tournament_id != other] == [9]


def test_a_turn_and_a_matchs_end_wake_only_their_own_remote_bot(roles):
    idle, playing, woken = roles.remote_bot("idle"), roles.remote_bot("playing"), queue.Queue()
    topics, listening = {}, roles.store.signals.listening
    with contextlib.ExitStack() as stack:
        for request in (idle, playing):
            # Listen where the bot's own call does.
            request.wait_ms = 0
            with mock.patch.object(roles.store.signals, "listening") as spy:
                asyncio.run(roles.referee.TakeTurns(request, None))
            topics[request.bot] = spy.call_args.args[0]
            stack.enter_context(listening(topics[request.bot], partial(woken.put, request.bot)))
            assert woken.get(timeout=60) == request.bot
        match_id = roles.friendly([playing.bot] * 2)
        roles.referee.CancelMatch(referee_pb2.CancelMatchRequest(match_id=match_id), None)
        roles.redis.publish(roles.store.connection.channel(topics[idle.bot]), "")
        # Its turn, and then the end for each of its two seats.
        assert [*iter(lambda: woken.get(timeout=60), idle.bot)] == [playing.bot] * 3
