"""The bag's two ends, and what a bot needs to simulate the word game."""

import json
import random
from collections import Counter
from itertools import pairwise

import pytest

from tests.organizers.files import EXAMPLES, write
from tests.support.processes import run_cli
from tests.workbench.bots import CLOCK, folder_bot
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset, ruleset_id
from turnhall.sdk import Turn
from turnhall.sdk.words import deal_unseen, placements, rack, unseen_tiles


def ruleset_with(**rules):
    return load_ruleset("krestoslovitsa", rules, None)


def positions(ruleset, key, seats=2, rank=0):
    """A game of the placements that are `rank` below the best."""
    state = ruleset.start(seats, Deal(key))
    while state.outcome is None:
        yield state
        best = placements(state, rank + 1)
        state, _ = state.play(state.to_move, best[-1].move if best else state.idle_move())


def drawn_by_seat(states):
    drawn = [states[0].draws()[:7], states[0].draws()[7:]]
    for before, after in pairwise(states):
        drawn[before.to_move] += after.draws()[len(before.draws()) :]
    return drawn


def test_from_opposite_ends_a_seat_draws_the_same_tiles_whatever_is_played():
    for draw_from, are_same in (("opposite-ends", True), ("one-end", False)):
        ruleset = ruleset_with(draw_from=draw_from)
        first, second = (drawn_by_seat(list(positions(ruleset, b"k", rank=n))) for n in (0, 3))
        assert ([each[:40] for each in first] == [each[:40] for each in second]) is are_same


def test_the_option_leaves_released_rulesets_as_they_were():
    usual, named, other = (
        ruleset_with(**rules)
        for rules in ({}, {"draw_from": "one-end"}, {"draw_from": "opposite-ends"})
    )
    assert "draw_from" not in usual.options() and named.name == "krestoslovitsa"
    assert ruleset_id(usual) == ruleset_id(named) != ruleset_id(other)


def test_exchanged_tiles_go_anywhere_in_the_row_and_none_is_lost():
    ruleset, places = ruleset_with(draw_from="opposite-ends"), []
    for number in range(300):
        state = ruleset.start(2, Deal(key=b"%d" % number, draws="Ф"))
        after, _ = state.play(0, "exchange")
        assert Counter("".join(after.racks) + after.bag.tiles) == Counter(
            ruleset.rules.tiles.full_bag
        )
        places.append(3 * after.bag.tiles.index("Ф") // len(after.bag.tiles))
    assert all(70 < count < 130 for count in Counter(places).values()) and len(set(places)) == 3


@pytest.mark.parametrize(("seats", "checking"), [(2, "automatic"), (3, "challenge")])
def test_dealing_the_unseen_tiles_gives_a_game_that_could_be_the_real_one(seats, checking):
    ruleset, chance = ruleset_with(checking=checking), random.Random(1)
    for real in list(positions(ruleset, b"deal", seats))[::3]:
        seat, known = real.to_move, Turn.from_state(ruleset, real, placements=0).state
        hidden = real.bag.tiles + "".join(r for s, r in enumerate(real.racks) if s != seat)
        assert sorted(unseen_tiles(known, seat)) == sorted(hidden)
        dealt = deal_unseen(known, chance)
        assert dealt.view(seat, 5) == real.view(seat, 5)
        assert unseen_tiles(dealt, seat) == unseen_tiles(known, seat)
        assert "*" not in "".join(dealt.holdings()) + dealt.bag.tiles
        if dealt.pending:
            assert len(dealt.pending.rack_before) == len(real.pending.rack_before)
    first = Turn.from_state(ruleset, ruleset.start(2, Deal(b"a"))).state
    assert len({rack(deal_unseen(first, random.Random(n % 5)), 1) for n in range(10)}) == 5
    assert rack(first, 1) == "*" * 7


def test_placements_give_their_points_and_what_they_keep_redemptions_included():
    redemptions = 0
    for state in positions(ruleset_with(), b"redeem"):
        seat, best = state.to_move, placements(state, 30)
        assert [(each.move, each.points) for each in best] == [
            (each["move"], each["points"]) for each in state.thorough_view(seat, 30)["placements"]
        ]
        for move, points, kept in best + placements(state, 1, per_leave=True):
            after, ruling = state.play(seat, move)
            drawn = after.draws()[len(state.draws()) :]
            assert (ruling.points, sorted(kept + drawn)) == (points, sorted(rack(after, seat)))
        if state.view(seat)["redeemable"]:
            redemptions += 1
            everything = placements(state, None)
            assert {each.move for each in everything} == set(state.legal_moves()) - {
                "pass",
                f"exchange {rack(state, seat)}",
            }
            assert best == everything[:30]
            leaves = [each.kept for each in placements(state, 1, per_leave=True)]
            assert sorted(leaves) == sorted({each.kept for each in everything})
    assert redemptions


def test_a_bot_in_any_language_can_ask_for_redemptions(tmp_path):
    def listed(name, keys):
        bot = folder_bot(tmp_path, name=name, keys=f"placements = 3\n{keys}")
        done = run_cli("play", "krestoslovitsa", bot, bot, *CLOCK, "--seed=1", "--protocol")
        turns = [
            json.loads(line.partition("> ")[2])["turn"]["words"]
            for line in done.stdout.splitlines()
            if '> {"turn"' in line
        ]
        return [each["move"] for turn in turns if turn["redeemable"] for each in turn["placements"]]

    asked, plain = listed("asks", "redemptions = true\n"), listed("plain", "")
    # Without asking, a bot is offered one only where it could place nothing else.
    assert sum("redeem" in move for move in plain) < len(plain) / 2
    assert sum("redeem" in move for move in asked) > len(asked) / 2


def test_the_simulating_example_is_short_and_plays_well():
    example = EXAMPLES / "bots/simulator.py"
    assert len(example.read_text("utf-8").splitlines()) <= 40
    play = ("play", "krestoslovitsa", f"{example},deals=2,candidates=3", "house:random", *CLOCK)
    result = json.loads(run_cli(*play, "--rule=checking=challenge", "--seed=1", "--json").stdout)
    assert result["winners"] == [0] and not any(move["forfeit"] for move in result["moves"])


def test_lexicon_writes_the_words_that_a_bot_is_given(tmp_path):
    rules = write(tmp_path / "own.toml", 'extends = "krestoslovitsa"\nwords = ["кот", "Ёж", "дом"]')
    assert run_cli("lexicon", rules).stdout == "ЁЖ\nДОМ\nКОТ\n"
    done = run_cli("lexicon", "krestoslovitsa", "--out", tmp_path / "all.txt", "--json")
    [path] = ruleset_with().files().values()
    assert (tmp_path / "all.txt").read_bytes() == path.read_bytes()
    assert json.loads(done.stdout)["count"] == len(path.read_bytes().split())
    assert "no word list" in run_cli("lexicon", "dots", status=2).stderr


def test_a_build_can_write_the_word_list(tmp_path):
    source = """import pathlib
from turnhall.sdk import run
def check(match):
    assert open("words.txt", "rb").read() == open(match.setup["lexicon_path"], "rb").read()
run(lambda turn: "pass", on_start=check)
"""
    keys = 'build = "turnhall lexicon krestoslovitsa --out words.txt"\nrun = "python bot.py"\n'
    run_cli(
        "bot", "check", folder_bot(tmp_path, source, "", keys=keys), "--game=krestoslovitsa", *CLOCK
    )
