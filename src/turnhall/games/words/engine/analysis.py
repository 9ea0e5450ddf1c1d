"""Judges each move of a game, by that turn's points and by the chance of winning."""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from turnhall.gamekit import Countdown, MoveAnalysis, Ruling
from turnhall.games.words.engine.forecast import with_forecast
from turnhall.games.words.engine.work import scaled_to_machine
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.layout import EMPTY
from turnhall.games.words.rules.tiles import UNKNOWN

# How a GCG file takes a placement back.
GCG_WITHDRAWAL = "--"

_BEST_SHOWN = 3
# Every way to redeem up to six blanks. Only a set with far more blanks than usual goes past it.
_MAX_REDEMPTIONS = 64
_WORK_PER_MOVE, _MAX_WORK_PER_GAME, _WORK_PER_SECOND = 500, 25_000, 4000
# Each turn costs something however little work it gets. Only a game of endless passes has more.
_MAX_TURNS = 200


def analyse_game(
    states: Sequence[WordsState], moves: Sequence[str], seconds_left: Countdown | None
) -> list[MoveAnalysis]:
    analyses = [_by_points(state, move) for state, move in zip(states, moves, strict=False)]
    turns = [at for at, analysis in enumerate(analyses) if analysis.loss is not None]
    del turns[:-_MAX_TURNS]
    for done, at in enumerate(turns):
        least = min(_WORK_PER_MOVE, _MAX_WORK_PER_GAME / len(turns))
        share = _WORK_PER_SECOND * seconds_left() / (len(turns) - done) if seconds_left else 0
        move = "pass" if _is_taken_back(states, at, moves[at]) else moves[at]
        units = scaled_to_machine(max(least, share))
        analyses[at] = with_forecast(analyses[at], states[at], move, units)
    return analyses


def _is_taken_back(states: Sequence[WordsState], at: int, move: str) -> bool:
    """Whether its tiles are gone by the next turn, so that it came to a pass."""
    state = states[at]
    after = state.play(state.to_move, move)[0]
    if after.pending is None:
        return False
    later = next((each for each in islice(states, at + 1, None) if each.pending is None), after)
    return any(later.board[square] == EMPTY for square in after.pending.squares)


def _by_points(state: WordsState, move: str) -> MoveAnalysis:
    """The loss is in points on this turn alone: it ignores the tiles kept and the replies."""
    seat = state.to_move
    if state.pending is not None or move.strip().lower() == "resign":
        return MoveAnalysis(None, True)
    if UNKNOWN in state.racks[seat]:
        return MoveAnalysis(None, True, comment="the rack is unknown")
    if state.ruleset.lexicon is None:
        return MoveAnalysis(None, True, comment="there is no lexicon to search")
    queries = choices.queries(state, seat)
    found = [
        placement
        for query in islice(queries, _MAX_REDEMPTIONS)
        for placement in state.ruleset.generator.best(query, _BEST_SHOWN)
    ]
    is_exact = next(queries, None) is None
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
