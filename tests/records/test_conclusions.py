"""The sentence that opens an analysis."""

import pytest

from turnhall.gamekit import MoveAnalysis, Ruling, Verdict
from turnhall.records.analysis.conclusion import conclusion
from turnhall.records.analysis.tallies import luck_and_play


def proven(before, after, lost=None):
    lost = 2 * (before > after) if lost is None else lost
    return MoveAnalysis(
        lost, True, chance=after, chance_lost=before - after, margin_lost=lost, proven=True
    )


def simulated(before, after, lost=0):
    return MoveAnalysis(0, True, chance=after, chance_lost=before - after, margin_lost=lost)


def estimated(loss=0):
    return MoveAnalysis(loss, False)


NOT_CHOSEN = MoveAnalysis(None, True)


def game(moves_of_a, last=(), rival=NOT_CHOSEN, **facts):
    """A and B take turns, so A's are the odd moves. B wins unless told otherwise."""
    analyses = [each for own in moves_of_a for each in (own, rival)]
    texts = [f"m{number}" for number in range(1, len(analyses) + 1)]
    if last:
        texts, analyses = [*texts, last[0]], [*analyses, last[1]]
    rulings = [Ruling(at % 2, text, text, 0, "played", "", ()) for at, text in enumerate(texts)]
    facts = {"scores": (0, 50), "winners": (1,), "reason": "finished"} | facts
    return Verdict(game="", players="AB", rulings=rulings, **facts), analyses


@pytest.mark.parametrize(
    ("played", "text", "move"),
    [
        (
            game([proven(1, 0), proven(0.5, 0), proven(0, 0, lost=6)]),
            "A threw the game away at move 3, m3.",
            3,
        ),
        (
            game([estimated(3), estimated(1), proven(0, 0, lost=8)]),
            "A had already lost by move 5. The likeliest cause is move 1, m1.",
            1,
        ),
        (
            game([proven(0.5, 0.5, lost=0), estimated(), estimated(), proven(0, 0)]),
            "A had already lost by move 7. The likeliest cause is move 5, m5.",
            5,
        ),
        (
            game([proven(0.5, 0), estimated(4), proven(0, 0)]),
            "A had already lost by move 5. The likeliest cause is move 1, m1.",
            1,
        ),
        (game([proven(0, 0, lost=2)]), "A had already lost before making a move.", None),
        (
            game([NOT_CHOSEN, proven(0, 0)], opening=2),
            "A had already lost when the referee's opening ended.",
            None,
        ),
        (
            game([simulated(0.6, 0.3, 40), simulated(0.2, 0.2)]),
            "A threw the game away at move 1, m1. The chance of winning fell from 60% to 30%.",
            1,
        ),
        (
            game([simulated(0.52, 0.48, 2), simulated(0.05, 0.05)], rival=simulated(1, 1)),
            "A had already lost by move 3. The costliest mistake was move 1, m1. "
            "The luck of the draw counted for more than play.",
            1,
        ),
        (
            game([simulated(0.4, 0.2, 45), simulated(0.3, 0.3)], rival=simulated(1, 1)),
            "A lost, though no one move is known to have decided it. "
            "The likeliest cause is move 1, m1.",
            1,
        ),
        (
            game([proven(1, 0)], ("resign", NOT_CHOSEN), forfeits={2: "bad_output"}),
            "A lost by forfeit at move 3: bad output.",
            3,
        ),
        (game([estimated()], ("resign", NOT_CHOSEN)), "A lost by resigning at move 3.", 3),
        (
            game([proven(1, 0)], ("resign", MoveAnalysis(None, True, proven=True))),
            "A threw the game away at move 1, m1.",
            1,
        ),
        (
            game([proven(1, 0.5), proven(0.5, 0.5)], winners=(0, 1)),
            "The game was drawn. A missed a win at move 1, m1.",
            1,
        ),
        (
            game([proven(0.5, 0.5)], winners=(0, 1)),
            "The game was drawn. No missed win was found.",
            None,
        ),
        (
            game([proven(1, 0)], winners=()),
            "The game is not finished, so nobody has lost it yet.",
            None,
        ),
        (
            game([proven(1, 0)], ("resign", NOT_CHOSEN), forfeits={2: "cancelled"}),
            "The game was cancelled, and nobody won it.",
            None,
        ),
        (
            game([NOT_CHOSEN, simulated(0.02, 0.02)], rival=simulated(1, 1)),
            "A had already lost by move 3. No mistake that explains it was found.",
            None,
        ),
        (
            game([simulated(0.4, 0.39, 1), simulated(0, 0)], rival=simulated(1, 1)),
            "A had already lost by move 3. The luck of the draw counted for more than play.",
            None,
        ),
        (
            game([simulated(0.94, 0.53, 9), simulated(0, 0)], rival=simulated(1, 1)),
            "A had already lost by move 3. The likeliest cause is move 1, m1.",
            1,
        ),
        (
            game([simulated(0.97, 0.02, 90)], ("resign", NOT_CHOSEN), reason="resigned"),
            "A threw the game away at move 1, m1. The chance of winning fell from 97% to 2%.",
            1,
        ),
        (
            game([MoveAnalysis(2, True, decisive=True), MoveAnalysis(8, True)]),
            "A threw the game away at move 1, m1.",
            1,
        ),
        (game([NOT_CHOSEN]), "A lost, but made no move that can be judged.", None),
    ],
)
def test_every_kind_of_ending_is_explained(played, text, move):
    found = conclusion(*played)
    assert (found.text, found.move) == (text, move)


def test_a_winners_blunder_is_never_blamed():
    found = conclusion(*game([proven(1, 0)], rival=proven(1, 0), winners=(0,)))
    assert (found.seat, found.move) == (1, 2)


def test_luck_is_what_play_leaves_of_the_margin():
    played = game([simulated(0.5, 0.4, 12), simulated(0.3, 0.3)], rival=simulated(0.7, 0.69, 1))
    assert [tuple(luck_and_play(*played, seat)) for seat in (0, 1)] == [(-40, -10), (40, 10)]
    assert luck_and_play(*game([proven(1, 0)], rival=proven(1, 1)), 0) is None


@pytest.mark.parametrize(
    ("chance", "points", "grade"),
    [
        (0, 0, "best"),
        (0, 2, "inaccuracy"),
        (0.03, 2, "inaccuracy"),
        (0.031, 2, "mistake"),
        (0.07, 2, "mistake"),
        (0.071, 2, "blunder"),
        (None, None, ""),
    ],
)
def test_a_grade_follows_the_chance_that_was_lost(chance, points, grade):
    assert MoveAnalysis(0, True, chance_lost=chance, margin_lost=points).grade == grade
