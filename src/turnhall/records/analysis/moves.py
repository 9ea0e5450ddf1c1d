"""Has a game's rules judge the moves that its players chose."""

import time

from msgspec.structs import replace

from turnhall.gamekit import BetterMove, Countdown, MoveAnalysis, Replayed, State

_UNKNOWN_POSITION = MoveAnalysis(None, exact=False)
_MAX_BETTER_MOVES = 3


def analyse_replayed(replayed: Replayed, seconds: float = 0) -> list[MoveAnalysis]:
    """One analysis for each move. With `seconds`, it searches deeper for about that long."""
    verdict, ruleset = replayed.verdict, replayed.ruleset
    rulings = verdict.rulings
    known = {i: state for i, state in enumerate(replayed.states[: len(rulings)]) if state}
    game = list(known.values()), [rulings[i].move for i in known]
    found = ruleset.analyse(*game, _countdown(seconds)) if seconds else ruleset.analyse(*game)
    analyses = [_UNKNOWN_POSITION] * len(rulings)
    for (index, state), analysis in zip(known.items(), found, strict=True):
        if index < verdict.opening:
            analyses[index] = _not_chosen(analysis, "the referee's opening")
        elif index in verdict.forfeits:
            analyses[index] = _not_chosen(analysis, "")
        else:
            analyses[index] = replace(analysis, better=_better_moves(state, analysis))
    return ruleset.review(analyses, rulings)


def _countdown(seconds: float) -> Countdown:
    deadline = time.monotonic() + seconds
    return lambda: deadline - time.monotonic()


def _not_chosen(analysis: MoveAnalysis, comment: str) -> MoveAnalysis:
    """Nobody is to blame for the move, though the position that it left has a value."""
    return MoveAnalysis(
        None,
        analysis.exact,
        analysis.value,
        comment=comment,
        margin=analysis.margin,
        chance=analysis.chance,
        proven=analysis.proven,
    )


def _better_moves(state: State, analysis: MoveAnalysis) -> tuple[BetterMove, ...]:
    better = analysis.better
    if analysis.chance is None and analysis.loss:
        better = tuple(
            BetterMove(move, gain)
            for move, value in analysis.best
            if (gain := analysis.loss - analysis.best[0][1] + value) > 0
        )
    return tuple(
        replace(each, marks=state.play(state.to_move, each.move)[1].marks)
        for each in better[:_MAX_BETTER_MOVES]
    )
