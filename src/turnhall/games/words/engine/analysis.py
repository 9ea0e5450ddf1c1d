"""Each move set against the placements that would have scored most on that turn."""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from turnhall.gamekit import MoveAnalysis, Ruling
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.tiles import UNKNOWN

# How a GCG file takes a placement back.
GCG_WITHDRAWAL = "--"

_BEST_SHOWN = 3
# Every way to redeem up to six blanks. Only a set with far more blanks than usual goes past it.
_MAX_REDEMPTIONS = 64


def analyse_move(state: WordsState, move: str) -> MoveAnalysis:
    """The loss is in points on this turn alone: it ignores the tiles kept and the replies."""
    seat = state.to_move
    if state.pending is not None or move.strip().lower() == "resign":
        return MoveAnalysis(None, True)
    if UNKNOWN in state.racks[seat]:
        return MoveAnalysis(None, True, comment="the rack is unknown")
    if state.ruleset.lexicon is None:
        return MoveAnalysis(None, True, comment="there is no lexicon to search")
    starts = choices.positions(state, seat)
    found = [
        placement
        for start in islice(starts, _MAX_REDEMPTIONS)
        for placement in state.ruleset.generator.best(start, _BEST_SHOWN)
    ]
    is_exact = next(starts, None) is None
    best = sorted(found, key=lambda placement: (-placement[1], placement[0]))[:_BEST_SHOWN]
    ruling = state.play(seat, move)[1]
    comment = "" if best else "nothing could be placed"
    if missing := state.ruleset.missing([word.word for word in ruling.words]):
        comment = f"not in the lexicon: {', '.join(missing)}"
    loss = max(0, best[0][1] - ruling.points) if best else 0
    return MoveAnalysis(loss, is_exact, ruling.points, tuple(best), comment=comment)


def after_challenges(analyses: list[MoveAnalysis], rulings: Sequence[Ruling]) -> list[MoveAnalysis]:
    """A move that was challenged off scored nothing, whatever it was worth when it was made."""
    settled, last_played = list(analyses), 0
    for index, ruling in enumerate(rulings):
        if ruling.outcome == "played":
            last_played = index
        is_taken_back = ruling.outcome == "upheld" or ruling.move == GCG_WITHDRAWAL
        if is_taken_back and (made := settled[last_played]).loss is not None:
            loss = made.best[0][1] if made.best else 0
            comment = "; ".join(filter(None, ("challenged off", made.comment)))
            settled[last_played] = replace(made, value=0, loss=loss, comment=comment)
    return settled
