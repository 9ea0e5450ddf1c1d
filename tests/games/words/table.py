"""Sets up a word game from its draws, and plays moves on it."""

from random import Random

import pytest

from turnhall.gamekit import Deal, Refusal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.loading import load_without_lexicon


def ruleset(game="krestoslovitsa", **rules):
    """With neither `words` nor `lexicon`, every word passes."""
    if "words" in rules or "lexicon" in rules:
        return load_ruleset(game, rules, None)
    return load_without_lexicon(game, rules, game)


def dealt(draws, *moves, seats=2, board="plain", **rules):
    return after(ruleset(board=board, **rules).start(seats, Deal(draws=draws)), *moves)


def after(state, *moves):
    for move in moves:
        state, _ = state.play(state.to_move, move)
    return state


def ruling(state, move):
    return state.play(state.to_move, move)[1]


def refusal(state, move):
    with pytest.raises(Refusal) as caught:
        state.play(state.to_move, move)
    return caught.value


def reason(state, move):
    refused = refusal(state, move)
    return refused.reason, refused.rule


def words(state, move):
    return [(word.word, word.points) for word in ruling(state, move).words]


def lines(state, move):
    return [(line.rule, line.points) for line in ruling(state, move).lines]


def square(state, name):
    return state.board[state.ruleset.rules.layout.squares[name]]


def random_rules(seed, letters="АКОТ"):
    """A small, crowded game with many blanks, and each house rule left to chance."""
    random = Random(seed)
    rows, columns = random.choice([(5, 5), (5, 7), (7, 3)])
    spelled = (random.choices(letters, k=random.choice([2, 2, 3, 3, 4, 5])) for _ in range(45))
    return {
        "words": sorted(set(map("".join, spelled))),
        "board": ["".join(random.choices("....dtDT", k=columns)) for _ in range(rows)],
        "tiles": " ".join(f"{letter}{random.randint(1, 9)}x5" for letter in letters) + " ?0x4",
        "rack_size": 3,
        "exchange": random.choice(["all", "any"]),
        "redeem": random.choice(["own", "own", "any", "off"]),
        "repeated_words": random.choice(["zero", "zero", "score"]),
        "tile_bonus": random.choice([{}, {"2": 7, "3": 20}, {"1": 9, "3": 2}]),
        "word_bonus": random.choice([{}, {"2": 5, "3": 10}, {"1": 30, "2": 1}]),
        "checking": random.choice(["automatic", "challenge"]),
        "failed_challenge": random.choice(["lose-turn", "points"]),
        "ending": random.choice(["blocked", "going-out"]),
        "pass_rounds": random.choice([1, 2]),
    }


def random_positions(rules, seed, seats=2):
    """Each position of a game of random legal moves, the last included."""
    random, state = Random(seed), rules.start(seats, Deal(key=str(seed).encode()))
    while state.outcome is None:
        yield state
        state = after(state, random.choice(list(state.legal_moves())))
    yield state
