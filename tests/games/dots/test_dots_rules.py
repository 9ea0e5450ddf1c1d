from collections import Counter
from functools import cache
from random import Random

import pytest

from turnhall.errors import InputError, OptionError
from turnhall.gamekit import Deal, Refusal
from turnhall.games.rulesets import load_ruleset

ALL_BUT_THE_MIDDLE = ("a1-b1", "b1-c1", "a2-b2", "b2-c2", "a1-a2", "c1-c2")


def after(*moves, size="3x3", **rules):
    state = load_ruleset("dots", {"size": size, **rules}, None).start(2, Deal())
    for move in moves:
        state, _ = state.play(state.to_move, move)
    return state


def refusal(state, move, seat=None):
    with pytest.raises(Refusal) as caught:
        state.play(state.to_move if seat is None else seat, move)
    return caught.value.reason, caught.value.rule


def test_g1_checks_the_end_then_the_turn_then_the_notation():
    assert refusal(after("resign"), "nonsense", seat=1) == ("GAME_OVER", "G1")
    assert refusal(after(), "nonsense", seat=1) == ("NOT_YOUR_TURN", "G1")
    assert refusal(after(), "nonsense") == ("BAD_NOTATION", "G1")


@pytest.mark.parametrize("move", ["", "a1", "a1b1", "a-b", "a1-b1-c1", "pass", "1a-1b", "a١-b١"])
def test_g1_text_that_is_no_move(move):
    assert refusal(after(), move) == ("BAD_NOTATION", "G1")


def test_a_cyrillic_look_alike_is_named():
    with pytest.raises(Refusal, match="Cyrillic"):
        after("а1-b1")


@pytest.mark.parametrize("move", ["B1-A1", " a 1 - b 1 ", "a1–b1", "a01-b01"])
def test_case_spaces_and_order_do_not_matter(move):
    assert after().play(0, move)[1].move == "a1-b1"


def test_g3_a_dropout_keeps_the_score_and_loses_the_unclaimed_boxes():
    outcome = after(*ALL_BUT_THE_MIDDLE, "b1-b2", " Resign").outcome
    assert (outcome.scores, outcome.winners, outcome.ranks) == ((2, 0), (1,), (2, 1))
    assert outcome.spreads == (0, -2)


@pytest.mark.parametrize("move", ["a0-a1", "c3-d3", "a3-a4", "z9-z9", "a1-a" + "9" * 5000])
def test_d1_off_the_board_comes_first(move):
    assert refusal(after(), move) == ("OFF_BOARD", "D1")


@pytest.mark.parametrize("move", ["a1-b2", "a1-a1", "a1-c2"])
def test_d1_a_line_runs_across_or_down(move):
    assert refusal(after(), move) == ("NOT_A_LINE", "D1")


def test_d2_a_line_must_be_new():
    assert refusal(after("a1-b1"), "a1-b1") == ("LINE_TAKEN", "D2")


def test_d3_the_fourth_side_scores_and_moves_again():
    state, ruling = after("a1-b1", "a1-a2", "a2-b2").play(1, "b1-b2")
    assert (state.scores, state.to_move, ruling.rule) == ((0, 1), 1, "D3")
    assert ruling.marks == (("b1-b2", "1"), ("a1", "1"))
    assert state.view(None)["boxes"] == "1..."


def test_d4_two_boxes_give_one_extra_move():
    state, ruling = after(*ALL_BUT_THE_MIDDLE).play(0, "b1-b2")
    assert (ruling.points, ruling.rule, state.to_move) == (2, "D4", 0)
    assert state.play(0, "a3-b3")[0].to_move == 1


def test_d5_a_line_that_closes_nothing_passes_the_turn():
    assert after("a1-b1").to_move == 1


@pytest.mark.parametrize(
    ("before", "move", "drawn"),
    [
        ((), "a1-c1", "a1-b1"),
        ((), "c1-a1", "b1-c1"),
        ((), "b3-b1", "b2-b3"),
        (("a1-b1",), "a1-c1", "b1-c1"),
    ],
)
def test_d6_a_long_line_is_trimmed_from_the_dot_named_first(before, move, drawn):
    assert after(*before).play(len(before), move)[1].move == drawn


def test_d6_refusals():
    assert refusal(after("a1-b1", "b1-c1"), "a1-c1") == ("LINE_TAKEN", "D6")
    assert refusal(after(long_lines="Refuse"), "a1-c1") == ("LINE_TOO_LONG", "D6")


def test_d7_the_largest_board_ends_with_every_box_owned():
    outcome = after(*after(size="26x26").legal_moves(), size="26x26").outcome
    assert (outcome.reason, sum(outcome.scores)) == ("board_full", 625)


def test_free_lines_are_in_board_order():
    assert after(size="2x2").view(0)["free"] == ["a1-b1", "a1-a2", "b1-b2", "a2-b2"]


def test_changing_a_view_does_not_change_the_position():
    state = after()
    state.view(0)["free"].clear()
    assert len(state.view(0)["free"]) == 12


def test_the_drawing():
    assert after("a1-b1", "a1-a2", "a2-b2", "b1-b2", size="2x3").draw(None).split("\n") == [
        "   a   b   c",
        " 1 +---+   +",
        "   | 1 |",
        " 2 +---+   +",
    ]


@pytest.mark.parametrize("size", ["4x6", "4X6", "4×6", "4х6", "4Х6", " 4 x 6 "])
def test_ways_to_write_a_size(size):
    assert load_ruleset("dots", {"size": size}, None).options()["size"] == "4x6"


@pytest.mark.parametrize(
    ("key", "value"),
    [("size", size) for size in ("1x5", "5x27", "5", 5, "5x5x5", "9" * 5000 + "x2")]
    + [("long_lines", "cut"), ("tie", []), ("max_replays", True), ("max_replays", 101), ("x", 1)],
)
def test_a_bad_option_is_named(key, value):
    with pytest.raises(OptionError) as caught:
        load_ruleset("dots", {key: value}, None)
    assert caught.value.key == key


def test_only_two_can_play():
    with pytest.raises(InputError, match="2 players, not 3"):
        load_ruleset("dots", {}, None).start(3, Deal())


@pytest.mark.parametrize("size", ["2x2", "3x4", "5x5"])
def test_the_longest_opening_gives_no_box_a_third_side(size):
    ruleset = load_ruleset("dots", {"size": size}, None)
    moves = ruleset.opening(1000, b"key")
    state = after(*moves, size=size)
    assert state.scores == (0, 0)
    assert all(state.play(state.to_move, move)[1].points == 0 for move in state.legal_moves())
    assert ruleset.opening(2, b"key") == moves[:2]


def test_openings_vary_with_the_key():
    ruleset = load_ruleset("dots", {}, None)
    assert len({tuple(ruleset.opening(4, bytes([n]))) for n in range(20)}) == 20


@pytest.mark.parametrize(
    ("size", "games"),
    [
        ("2x3", {-2: 3168, 0: 1152, 2: 720}),
        ("3x3", {-4: 116660736, -2: 84828672, 0: 76096512, 2: 82192896, 4: 119222784}),
    ],
)
def test_the_number_of_games_by_margin(size, games):
    ruleset = load_ruleset("dots", {"size": size}, None)

    @cache
    def endings(seat, scores, free):
        state = ruleset.restore(seat, scores, {"free": free})
        if state.outcome:
            return Counter([state.outcome.spreads[0]])
        total = Counter()
        for move in free:
            child, _ = state.play(seat, move)
            total.update(endings(child.to_move, child.scores, tuple(child.view(0)["free"])))
        return total

    assert endings(0, (0, 0), tuple(after(size=size).legal_moves())) == games


@pytest.mark.parametrize(("rows", "cols"), [(2, 2), (2, 5), (4, 3), (5, 5), (7, 11)])
def test_random_games_agree_with_open_spiel(rows, cols):
    pyspiel = pytest.importorskip("pyspiel")
    down, across = rows - 1, cols - 1
    game = pyspiel.load_game(
        f"dots_and_boxes(num_rows={down},num_cols={across},utility_margin=True)"
    )

    def action(line):
        first, second = line.split("-")
        row, col = int(first[1:]) - 1, ord(first[0]) - ord("a")
        return row * across + col if first[1:] == second[1:] else rows * across + row * cols + col

    random = Random(rows * cols)
    for _ in range(30):
        ours, theirs = after(size=f"{rows}x{cols}"), game.new_initial_state()
        while ours.outcome is None:
            moves = list(ours.legal_moves())
            assert ours.to_move == theirs.current_player()
            assert sorted(map(action, moves)) == theirs.legal_actions()
            move = random.choice(moves)
            ours, _ = ours.play(ours.to_move, move)
            theirs.apply_action(action(move))
        assert theirs.is_terminal()
        assert list(ours.outcome.spreads) == theirs.returns()
