"""What holds in every game, under house rules, seats and moves left to chance."""

import pickle
from collections import Counter
from copy import copy, deepcopy
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.games.words.table import after, random_positions, random_rules, ruleset, ruling
from turnhall.gamekit import Deal, Refusal
from turnhall.games.words.rules.notation import Placement, parse_move

SEEDED = settings(derandomize=True, max_examples=80, deadline=None, database=None)
SEEDS = st.integers(0, 10**6)
RULE_SEEDS = st.integers(0, 40)


def careless_move(state, random):
    """Legal half the time; else anything that looks like a move."""
    if random.random() < 0.5:
        return random.choice(list(state.legal_moves()))
    if random.random() < 0.2:
        return random.choice(["accept", "challenge", "exchange А?", "exchange", "resign", "pass"])
    names = state.ruleset.rules.layout.names
    blanks = [name for name, tile in zip(names, state.board, strict=True) if tile.islower()]
    prefix = f"redeem {random.choice(blanks)}; " if blanks and random.random() < 0.4 else ""
    coordinate = state.ruleset.rules.layout.coordinate(
        random.randrange(len(names)), random.random() < 0.5
    )
    letters = state.racks[state.to_move].replace("?", "о") + ".."
    return f"{prefix}{coordinate} {''.join(random.sample(letters, random.randint(1, 2)))}"


def fields_of(state):
    public = {name: getattr(state, name) for name in dir(state) if name[0] != "_"}
    del public["ruleset"]
    public["bag"] = (state.bag.tiles, state.bag.drawn)
    return {name: copy(value) for name, value in public.items() if not callable(value)}


def careless_game(rule_seed, seats, seed):
    """Yield each position, a copy of its fields, and the next position or None if refused."""
    random = Random(seed)
    state = ruleset(**random_rules(rule_seed)).start(seats, Deal(key=random.randbytes(8)))
    while state.outcome is None:
        fields = fields_of(state)
        try:
            following = after(state, careless_move(state, random))
        except Refusal:
            following = None
        yield state, fields, following
        state = following or state


@SEEDED
@given(RULE_SEEDS, st.integers(2, 6), SEEDS)
def test_the_board_the_racks_and_the_bag_hold_the_tile_set(rule_seed, seats, seed):
    left_the_game = ""
    for state, _, following in careless_game(rule_seed, seats, seed):
        now = following or state
        if now.out != state.out:
            left_the_game += state.racks[state.to_move]
        on_board = "".join("?" if tile.islower() else tile for tile in now.board.replace(".", ""))
        tiles = on_board + "".join(now.racks) + now.bag.tiles + left_the_game
        assert Counter(tiles) == now.ruleset.rules.tiles.copies


@SEEDED
@given(RULE_SEEDS, st.integers(2, 6), SEEDS)
def test_no_move_refused_or_not_changes_the_position_it_was_made_in(rule_seed, seats, seed):
    for state, fields, _ in careless_game(rule_seed, seats, seed):
        assert fields_of(state) == fields


def test_a_copy_has_every_field():
    for state, fields, _ in careless_game(3, 3, 1):
        assert fields_of(copy(state)) == fields


def test_a_position_can_be_pickled_and_deeply_copied():
    state = after(ruleset().start(2, Deal(key=b"key")), "exchange")
    for twin in (pickle.loads(pickle.dumps(state)), deepcopy(state)):
        assert fields_of(after(twin, "exchange")) == fields_of(after(state, "exchange"))


def mirror(move):
    parsed = parse_move(move)
    if not isinstance(parsed, Placement):
        return move

    def flipped(row, column):
        return chr(ord("A") + row), column + 1

    prefix = "".join(
        "redeem {}{}; ".format(*flipped(int(name[1:]) - 1, ord(name[0]) - ord("A")))
        for name in parsed.redeem
    )
    column, row = flipped(parsed.row, parsed.column)
    return f"{prefix}{f'{row}{column}' if parsed.down else f'{column}{row}'} {parsed.word}"


@SEEDED
@given(RULE_SEEDS, st.integers(2, 6), SEEDS)
def test_a_game_and_its_mirror_across_the_diagonal_score_the_same(rule_seed, seats, seed):
    rules, random = random_rules(rule_seed), Random(seed)
    columns = ["".join(column) for column in zip(*rules["board"], strict=True)]
    deal = Deal(key=random.randbytes(8))
    state = ruleset(**rules).start(seats, deal)
    mirrored = ruleset(**rules | {"board": columns}).start(seats, deal)
    while state.outcome is None:
        move = random.choice(list(state.legal_moves()))
        assert ruling(state, move).words == ruling(mirrored, mirror(move)).words
        state, mirrored = after(state, move), after(mirrored, mirror(move))
        assert (state.scores, state.outcome) == (mirrored.scores, mirrored.outcome)


@SEEDED
@given(RULE_SEEDS, SEEDS)
def test_one_tile_scores_the_same_declared_across_or_down(rule_seed, seed):
    for state in random_positions(ruleset(**random_rules(rule_seed)), seed):
        for move in list(state.legal_moves())[::5]:
            played = ruling(state, move)
            formed = [word.word for word in played.words]
            # Of one word formed twice, W11 scores the one that the notation puts first.
            if len(played.marks) == 1 and len(set(formed)) == len(formed):
                [(name, letter)] = played.marks
                down, across = f"{name} {letter}", f"{name[1:]}{name[0]} {letter}"
                assert ruling(state, down).points == ruling(state, across).points == played.points
