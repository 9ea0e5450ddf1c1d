"""Seeded games give the rulings, refusals, views and lists of placements that they always gave.

Records are verified by playing them again, so a digest here changes only with the rules' version.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import msgspec
import pytest

import turnhall
from tests.games.words.table import random_rules, ruleset
from turnhall.gamekit import Deal, Refusal, compiled_module
from turnhall.games.words.play import choices
from turnhall.games.words.search.generator import ALL, is_compiled

ODD_MOVES = (
    *("accept", "challenge", "pass", " PASS ", "pas", "", "exchange", "exchange 2", "exchange 0"),
    *("exchange ?", "Exchange а к", "exchange 99", "exchange *", "8Н КОТ", "H8", "8H", "8 H АА"),
    *("redeem A1", "redeem A1; pass", "redeem 99z;A1 А", "0A АК", "Z1 АК", "A99 АК", "1A ?"),
    *("0000000001A АК", "A1B АК", "1A АК ОТ", "1A\u00a0Е\u0308Ж", "٣A АК", "1A [А]К", "1A *"),
)
HOUSE_RULES = (
    {},
    {"draw_from": "opposite-ends"},
    {"aliases": {"Ё": "О", "Т": "К"}},
    {"rack_size": 4, "scoreless_rounds": 6},
)


def careless_move(state, random):
    """A legal move; or one with a slip in it; or anything."""
    layout, kind = state.ruleset.rules.layout, random.random()
    if kind < 0.004:
        return "resign"
    if kind < 0.1:
        return random.choice(ODD_MOVES)
    if kind < 0.3:
        names = [name for name, tile in zip(layout.names, state.board, strict=True) if tile > "Я"]
        prefix = f"redeem {random.choice(names)}; " if names and random.random() < 0.4 else ""
        start = layout.coordinate(random.randrange(len(layout.names)), random.random() < 0.5)
        tiles = state.racks[state.to_move].replace("?", "о").replace("*", "А") + "..ёK"
        return f"{prefix}{start} {''.join(random.sample(tiles, random.randint(1, 3)))}"
    move = random.choice(list(state.legal_moves()))
    if kind < 0.5:
        at = random.randrange(len(move))
        slip = random.choice(["", ".", ".", " ", "\t", "2", "А", move[at].swapcase()])
        return move[:at] + slip + move[at + 1 :]
    return move


def greedy_move(state, random):
    if state.pending:
        return random.choice(["accept", "challenge"])
    best = choices.hints(state, state.to_move, 3)
    return random.choice(best)[0] if best else "pass"


def searches(state):
    if state.pending or state.ruleset.lexicon is None:
        return None
    seat, has_blanks = state.to_move, state.racks[state.to_move].count("?") > 1
    return (
        [state.view(seat, hints)["placements"] for hints in (1, 20)],
        choices.placements(state, 5),
        has_blanks or choices.placements(state, 2, per_leave=True),
        has_blanks or state.ruleset.generator.best(choices.query(state, seat), ALL),
        choices.can_place(state, seat),
    )


def transcript(rules, seats, deal, choose, random):
    state = rules.start(seats, deal)
    for _ in range(150):
        seat, move = state.to_move, choose(state, random)
        try:
            state, ruling = state.play(seat, move)
        except Refusal as refusal:
            yield move, refusal.reason, refusal.rule, refusal.message
            continue
        view = state.view(state.to_move)
        yield ruling, view, state.holdings(), state.draws(), state.outcome, state.draw(seat)
        if state.outcome:
            return
        yield searches(rules.restore(state.to_move, state.scores, view))


def small_games(seeds):
    for seed in seeds:
        rules = ruleset(**random_rules(seed) | HOUSE_RULES[seed % 4])
        for deal in (Deal(key=b"%d" % seed), Deal(draws="ко?а", key=b"key"), Deal()):
            yield from transcript(rules, 2 + seed % 3, deal, careless_move, Random(seed))


def games_with_no_lexicon(seeds):
    for seed in seeds:
        options = random_rules(seed)
        del options["words"]
        yield from transcript(ruleset(**options), 2, Deal(key=b"key"), careless_move, Random(seed))


def full_games(seeds):
    for seed in seeds:
        options = {"checking": "challenge", "redeem": "any"} if seed % 2 else {}
        rules = ruleset(lexicon="ru-nouns", **options)
        yield from transcript(rules, 2, Deal(key=b"%d" % seed), greedy_move, Random(seed))


def classic_games(seeds):
    """Words of common letters, since the system's English list may change."""
    random = Random(0)
    spelled = (random.choices("AEIOSTRNLDQ", k=random.randint(2, 9)) for _ in range(3000))
    rules = ruleset("classic", words=sorted(set(map("".join, spelled))))
    for seed in seeds:
        yield from transcript(rules, 2, Deal(key=b"%d" % seed), greedy_move, Random(seed))


def digest(steps):
    return hashlib.sha256(b"".join(map(msgspec.json.encode, steps))).hexdigest()[:16]


RECORDED = [
    (small_games, 24, "54e444d4063f8e51"),
    (games_with_no_lexicon, 12, "7118eb4b44b63cef"),
    (classic_games, 3, "6027a0d6929f2671"),
    (full_games, 4, "033cecbfaadb842f"),
]


@pytest.mark.parametrize(("games", "seeds", "expected"), RECORDED)
def test_games_are_as_recorded(games, seeds, expected):
    assert digest(games(range(seeds))) == expected


@pytest.mark.skipif(not is_compiled(), reason="the test above was interpreted")
def test_interpreted_games_are_as_recorded_too():
    code = """
from tests.games.words.test_transcripts import RECORDED, digest, is_compiled
assert not is_compiled()
print(*[digest(games(range(seeds))) for games, seeds, _ in RECORDED[:3]])
"""
    pure, root = os.environ | {"TURNHALL_PURE_PYTHON": "1"}, Path(__file__).parents[3]
    said = subprocess.check_output([sys.executable, "-c", code], env=pure, cwd=root, text=True)
    assert said.split() == [expected for _, _, expected in RECORDED[:3]]


@pytest.mark.skipif(not os.environ.get("CI"), reason="only CI is sure to have a C compiler")
def test_ci_compiles_every_module_that_has_types():
    source = Path(turnhall.__file__).parents[1]
    for path in (source / "turnhall/games/words").rglob("*.pxd"):
        assert compiled_module(".".join(path.relative_to(source).with_suffix("").parts)), path
    # Cython says nothing if it doesn't find a .pxd.
    assert not hasattr(ruleset().start(2, Deal()), "__dict__")
