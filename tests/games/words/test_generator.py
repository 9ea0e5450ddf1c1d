"""The move generator, against a search that only asks the referee."""

import os
import shutil
import subprocess
import sys
from itertools import combinations, permutations, product
from pathlib import Path
from random import Random

import pytest

import turnhall
from tests.games.words.table import after, random_positions, random_rules, ruleset, ruling
from turnhall.gamekit import Deal, Refusal
from turnhall.games.words.play import choices
from turnhall.games.words.search.generator import (
    ALL,
    Generator,
    Query,
    is_compiled,
)

needs_compiled = pytest.mark.skipif(not is_compiled(), reason="the generator isn't compiled")


def brute_force(state):
    """Offer the referee every order of the rack's tiles on every square, after any redemptions."""
    layout, rack = state.ruleset.rules.layout, state.racks[state.to_move]
    letters = state.ruleset.rules.tiles.letters.lower()
    blanks = [at for at, tile in enumerate(state.board) if tile.islower() and tile.upper() in rack]
    found = set()
    for redeemed in (c for size in range(len(blanks) + 1) for c in combinations(blanks, size)):
        held = rack
        for at in redeemed:
            held = held.replace(state.board[at].upper(), "?", 1)
        prefix = "".join(f"redeem {layout.names[at]}; " for at in redeemed)
        orders = {
            written
            for size in range(1, len(held) + 1)
            for tiles in permutations(held, size)
            for written in product(*(letters if tile == "?" else tile for tile in tiles))
        }
        for at, down in product(range(len(state.board)), (False, True)):
            row_end = at - at % layout.columns + layout.columns
            ahead = state.board[at :: layout.columns] if down else state.board[at:row_end]
            for order in orders:
                if ahead[0] == "." and len(order) <= ahead.count("."):
                    move = f"{prefix}{layout.coordinate(at, down)} {spelled(order, ahead)}"
                    found.add(effect(state, move))
    return found - {None}


def spelled(tiles, squares):
    word, tiles = "", list(tiles)
    while tiles:
        word += tiles.pop(0) if squares[len(word)] == "." else "."
    return word


def effect(state, move):
    try:
        played = ruling(state, move)
    except Refusal:
        return None
    is_valid = not state.ruleset.missing(word.word for word in played.words)
    return (played.marks, played.points) if is_valid else None


def assert_generator_is_right(state):
    generator, seat = state.ruleset.generator, state.to_move
    listed = [move for start in choices.queries(state, seat) for move in generator.best(start)]
    effects = [effect(state, move) for move, _ in listed]
    assert set(effects) == brute_force(state)
    assert len(set(effects)) == len(listed)
    assert [(ruling(state, m).move, ruling(state, m).points) for m, _ in listed] == listed
    assert choices.can_place(state, seat) == bool(listed)


def turns(rules, seed):
    return [s for s in random_positions(rules, seed) if s.pending is None and s.outcome is None]


@pytest.mark.parametrize("seed", range(14))
def test_it_finds_exactly_the_moves_and_points_that_brute_force_finds(seed):
    positions = turns(ruleset(**random_rules(seed)), seed)
    redeeming = [state for state in positions if choices.redeemable(state, state.to_move)]
    for state in [*positions[seed % 4 :: 4], *redeeming[-1:]]:
        assert_generator_is_right(state)


@pytest.mark.parametrize("seed", range(3))
def test_it_tells_apart_letters_that_share_a_bit_and_skips_those_with_no_tile(seed):
    # The rarest letters share a bit: here these three, and W, which has no tile.
    rules = random_rules(seed, "XYZ")
    rules["words"] += ["WX", "XW", "YWZ"]
    common = [chr(code) for code in range(ord("А"), ord("Я") - seed)]
    rules["words"] += [letter * length for letter in common for length in range(2, 20)]
    for state in turns(ruleset(**rules), seed)[::3]:
        assert_generator_is_right(state)


def test_it_agrees_with_brute_force_on_the_real_board_and_lexicon():
    tiles = "А1x9 К2x5 О1x9 Р1x5 Т1x5 Я3x3 Ё1x2"
    for state in turns(ruleset(lexicon="ru-nouns", rack_size=4, tiles=tiles), 1)[3:12:4]:
        assert_generator_is_right(state)


@pytest.fixture(scope="module")
def real_positions():
    """From a greedy game, and some of its boards with a blank on the rack."""
    state, found = ruleset(lexicon="ru-nouns").start(2, Deal(key=b"real")), []
    while state.outcome is None:
        found.append(choices.query(state, state.to_move))
        best = choices.hints(state, state.to_move, 1)
        state = after(state, best[0][0] if best else "pass")
    found += [position._replace(rack="ЁЯКО?") for position in found[::12]]
    return state.ruleset, found


def test_the_best_few_are_the_head_of_the_whole_list_by_points_then_notation(real_positions):
    generator = real_positions[0].generator
    small = [
        (state.ruleset.generator, start)
        for seed in range(20)
        for state in turns(ruleset(**random_rules(seed)), seed)
        for start in choices.queries(state, state.to_move)
    ]
    for search, position in [*((generator, position) for position in real_positions[1]), *small]:
        everything = search.best(position)
        assert everything == sorted(everything, key=lambda found: (-found[1], found[0]))
        assert [search.best(position, limit) for limit in (1, 20)] == [
            everything[:1],
            everything[:20],
        ]


@pytest.mark.parametrize("seed", range(8))
def test_the_best_for_each_leave_keeps_what_the_referee_keeps(seed):
    for state in turns(ruleset(**random_rules(seed) | {"checking": "challenge"}), seed):
        generator, seat = state.ruleset.generator, state.to_move
        for start in choices.queries(state, seat):
            expected = {}
            for move, points in generator.best(start):
                kept = after(state, move).racks[seat]
                expected.setdefault(kept, (move, points, kept))
            assert generator.best_per_leave(start) == list(expected.values())


def test_earlier_searches_even_stopped_ones_leave_no_trace(real_positions):
    rules, positions = real_positions
    for position in Random(1).sample(positions, len(positions)):
        rules.generator.best_per_leave(position._replace(rack="??А"), ALL, lambda: True)
        assert rules.generator.best(position) == Generator(rules.rules, rules.lexicon).best(
            position
        )


def test_a_long_list_of_ties_is_cut_by_notation(real_positions):
    generator, position = real_positions[0].generator, Query("." * 225, "???")
    everything = generator.best_with_leaves(position)
    assert len(everything) > 2000
    assert generator.best_with_leaves(position, 5) == everything[:5]
    for kept in ("", "?"):
        best = [each for each in generator.best_per_leave(position, 3) if each.kept == kept]
        assert best == [each for each in everything if each.kept == kept][:3]


def test_a_search_stops_when_told_to(real_positions):
    generator, position = real_positions[0].generator, Query("." * 225, "??А")
    stopped = generator.best_per_leave(position, ALL, lambda: True)
    assert len(stopped) < len(generator.best_per_leave(position, ALL, lambda: False))


@needs_compiled
def test_the_compiled_and_the_interpreted_path_agree(real_positions, monkeypatch):
    searches = [real_positions]
    for seed in range(20):
        rules = ruleset(**random_rules(seed))
        starts = [at for s in turns(rules, seed) for at in choices.queries(s, s.to_move)]
        searches.append((rules, starts))
    compiled = [rules.generator for rules, _ in searches]
    monkeypatch.setenv("TURNHALL_PURE_PYTHON", "1")
    for fast, (rules, positions) in zip(compiled, searches, strict=True):
        slow = Generator(rules.rules, rules.lexicon)
        assert fast._search_type is not slow._search_type
        for position in positions:
            assert fast.best_per_leave(position, ALL) == slow.best_per_leave(position, ALL)
            assert fast.best(position, 2) == slow.best(position, 2)


@pytest.mark.skipif(not os.environ.get("CI"), reason="only CI is sure to have a C compiler")
def test_ci_runs_the_compiled_path():
    assert is_compiled(), "install again with -v to see why the build fell back"


@needs_compiled
@pytest.mark.parametrize(
    ("edited", "used"), [("generator.py", "True"), ("loop.py", "False"), ("loop.pxd", "False")]
)
def test_a_module_compiled_from_another_source_is_not_used(tmp_path, edited, used):
    shutil.copytree(Path(turnhall.__file__).parent, tmp_path / "turnhall")
    with (tmp_path / "turnhall/games/words/search" / edited).open("a") as source:
        source.write("# An edit.\n")
    code = "from turnhall.games.words.search.generator import is_compiled; print(is_compiled())"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert said.strip() == used
