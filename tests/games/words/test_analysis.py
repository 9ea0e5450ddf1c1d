"""The best placements that a move missed."""

from tests.games.words.table import dealt, ruleset
from turnhall.gamekit import Deal

RULES = {"words": ["ЗАБОР", "МЕЛОК", "МОЛОТ", "ОМ", "РЕ"]}
DRAWS = "АБЗОРТ? ЕКЛМООТ"


def analysed(state, move):
    return state.ruleset.analyse([state], [move])[0]


def test_a_move_loses_what_the_best_placement_would_have_added():
    state = dealt(DRAWS, "8H ЗАБОР", **RULES)
    analysis = analysed(state, "K7 МОЛОТ")
    assert (analysis.loss, analysis.exact, analysis.best[0]) == (26, True, ("9K МЕЛОК", 33))
    assert [analysed(state, move).loss for move in ("9K МЕЛОК", "pass", "exchange")] == [0, 33, 33]


def test_a_non_word_is_named():
    analysis = analysed(dealt(DRAWS, "8H ЗАБОР", **RULES), "K7 ТОЛОМ")
    assert (analysis.loss, analysis.comment) == (33, "not in the lexicon: ТОЛОМ")


def test_a_missed_redemption_is_found():
    state = dealt(f"{DRAWS} ДДДДГ", "8H ЗАбОР", "pass", **RULES)
    assert analysed(state, "pass").best[0] == ("redeem J8; K8 Ом", 1)


def test_nothing_is_claimed_of_an_answer_or_an_unknown_rack():
    assert analysed(dealt(DRAWS, "8H ЗАБОР", checking="challenge", **RULES), "accept").loss is None
    assert analysed(ruleset(**RULES).start(2, Deal()), "8H ОМ").loss is None
