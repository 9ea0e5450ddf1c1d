from random import Random

import pytest

from tests.support.dots_table import Solution
from turnhall.gamekit import Deal
from turnhall.games.dots.house import STRATEGIES
from turnhall.games.dots.solver import is_compiled
from turnhall.games.rulesets import load_ruleset
from turnhall.sdk import Turn


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    """A busy test machine must not trip the safety net, which would change the moves."""
    monkeypatch.setattr(Turn, "time_left_ms", lambda turn: turn.time_ms)


def dots(size):
    return load_ruleset("dots", {"size": size}, None)


def choose(bot, ruleset, state, seed=0, time_ms=100):
    return STRATEGIES[bot](Turn.from_state(ruleset, state, seed=seed, time_ms=time_ms))


def positions(ruleset, bots, seed):
    seeds, state = Random(seed), ruleset.start(2, Deal())
    while state.outcome is None:
        yield state
        move = choose(bots[state.to_move], ruleset, state, seeds.getrandbits(31))
        state, _ = state.play(state.to_move, move)
    yield state


@pytest.mark.parametrize("size", ["2x2", "2x9", "7x3", "12x12"])
@pytest.mark.parametrize("bots", [("strong", "random"), ("greedy", "strong"), ("expert", "strong")])
def test_every_bot_plays_a_legal_game_that_its_seeds_repeat(size, bots):
    first, again = ([state.free for state in positions(dots(size), bots, 5)] for _ in range(2))
    assert first == again
    assert first[-1] == 0


def test_greedy_takes_a_box_and_else_gives_no_third_side():
    ruleset = dots("4x4")

    def takes(state, move):
        return state.play(state.to_move, move)[1].points > 0

    def gives(state, move):
        child, _ = state.play(state.to_move, move)
        return any(takes(child, reply) for reply in child.legal_moves())

    for seed in range(10):
        for state in list(positions(ruleset, ("random", "greedy"), seed))[:-1]:
            move, moves = choose("greedy", ruleset, state, seed), list(state.legal_moves())
            if any(takes(state, other) for other in moves):
                assert takes(state, move)
            elif not all(gives(state, other) for other in moves):
                assert not gives(state, move)


@pytest.mark.parametrize("time_ms", [1, 100])
def test_strong_wins_every_3x3_game_that_it_starts(time_ms):
    ruleset = dots("3x3")
    waiting, seen = [ruleset.start(2, Deal())], set()
    while waiting:
        state = waiting.pop()
        if (key := (state.free, state.scores, state.to_move)) in seen:
            continue
        seen.add(key)
        if state.outcome:
            assert state.outcome.winners == (0,)
        elif state.to_move == 0:
            waiting.append(state.play(0, choose("strong", ruleset, state, len(seen), time_ms))[0])
        else:
            waiting += [state.play(1, move)[0] for move in state.legal_moves()]


@pytest.mark.parametrize("size", ["4x5", "5x5", "6x6"])
def test_strong_plays_the_last_lines_perfectly(size):
    ruleset = dots(size)
    for seed in range(12):
        bots = ("greedy", "greedy") if seed % 2 else ("strong", "strong")
        late = [s for s in positions(ruleset, bots, seed) if 0 < s.free.bit_count() <= 17]
        solution = Solution(ruleset.board, late[0].free)
        for state in late:
            line = ruleset.board.line_named[choose("strong", ruleset, state, time_ms=1000)]
            assert solution.move_value(state.free, line) == solution.value(state.free)


def test_strong_beats_greedy_on_5x5():
    points = 0
    for game in range(40):
        bots = ("greedy", "strong") if game % 2 else ("strong", "greedy")
        *_, last = positions(dots("5x5"), bots, game)
        points += (game % 2 in last.outcome.winners) / len(last.outcome.winners)
    assert points >= 36


@pytest.mark.skipif(not is_compiled(), reason="needs a C compiler")
@pytest.mark.parametrize("size", ["4x4", "5x5", "6x6"])
def test_expert_keeps_every_win_and_draw_of_the_last_lines(size):
    ruleset, kept = dots(size), 0
    for seed in range(4):
        late = [
            s for s in positions(ruleset, ("greedy",) * 2, seed) if 0 < s.free.bit_count() <= 20
        ]
        solution = Solution(ruleset.board, late[0].free)
        for state in late:
            if (
                solution.value(state.free)
                >= state.scores[1 - state.to_move] - state.scores[state.to_move]
            ):
                line = ruleset.board.line_named[choose("expert", ruleset, state)]
                assert solution.move_value(state.free, line) == solution.value(state.free)
                kept += 1
    assert kept > 20


@pytest.mark.skipif(not is_compiled(), reason="needs a C compiler")
def test_expert_beats_strong():
    points = 0
    for game in range(16):
        bots = ("strong", "expert") if game % 2 else ("expert", "strong")
        *_, last = positions(dots("5x5"), bots, game)
        points += (game % 2 in last.outcome.winners) / len(last.outcome.winners)
    assert points >= 11


def test_the_searching_bots_still_move_when_their_clocks_have_run_down(monkeypatch):
    monkeypatch.setattr(Turn, "time_left_ms", lambda turn: 0)
    *_, last = positions(dots("10x10"), ("strong", "expert"), 1)
    assert last.outcome.reason == "board_full"
