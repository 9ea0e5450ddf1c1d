"""An added game's analysis may give only some of the figures."""

import pytest

from turnhall.gamekit import BetterMove, MoveAnalysis, Ruling, Verdict
from turnhall.records.analysis import analysis_lines


@pytest.mark.parametrize(
    ("analysis", "text"),
    [
        (
            MoveAnalysis(3, False, chance=0.4, better=(BetterMove("b", 3),)),
            "chance 40%; loses 3.0 points; better b",
        ),
        (
            MoveAnalysis(3, False, chance=0.4, chance_lost=0.1, better=(BetterMove("b", 3, 0.5),)),
            "chance 40%; blunder, loses 10.0% and 3.0 points; better b 50%",
        ),
        (MoveAnalysis(3, True, value=1, proven=True), "loses 3; value +1"),
    ],
)
def test_a_move_is_judged_by_the_figures_that_are_given(analysis, text):
    ruling = Ruling(0, "a", "a", 0, "played", "G1", (0, 0))
    verdict = Verdict(game="toy", players=["Ann", "Bob"], rulings=[ruling], scores=(0, 0))
    assert list(analysis_lines(verdict, [analysis]))[1] == f"Move 1, a: {text}  [Ann]"
