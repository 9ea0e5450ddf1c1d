"""What each move of a game lost against the best one."""

from collections.abc import Iterator

from msgspec import Struct

from turnhall.gamekit import Fetch, Json, MoveAnalysis, Replayed, Ruling, Verdict
from turnhall.matches.record import Record, replay, ruleset_of

_BEST_MOVES_SHOWN = 3
_UNKNOWN_POSITION = MoveAnalysis(None, exact=False)


class AnalysedMove(Struct, frozen=True):
    number: int
    """From 1."""
    ruling: Ruling
    analysis: MoveAnalysis


def analyse_record(record: Record, fetch: Fetch) -> list[MoveAnalysis]:
    """One analysis for each move. It can take seconds, so keep it off an event loop."""
    ruleset, played = ruleset_of(record.ruleset, fetch), replay(record, fetch)
    found = ruleset.analyse(played.states[:-1], [ruling.move for ruling in played.rulings])
    return ruleset.review(found, played.rulings)


def analyse_replayed(replayed: Replayed) -> list[AnalysedMove]:
    rulings = replayed.verdict.rulings
    known = {i: state for i, state in enumerate(replayed.states[: len(rulings)]) if state}
    found = replayed.ruleset.analyse(list(known.values()), [rulings[i].move for i in known])
    by_index = dict(zip(known, found, strict=True))
    analyses = [by_index.get(index, _UNKNOWN_POSITION) for index in range(len(rulings))]
    return [
        AnalysedMove(index + 1, rulings[index], analysis)
        for index, analysis in enumerate(replayed.ruleset.review(analyses, rulings))
    ]


def analysis_json(verdict: Verdict, moves: list[AnalysedMove]) -> Json:
    turning_point = _turning_point(verdict, moves)
    return {
        "game": verdict.game,
        "players": list(verdict.players),
        "scores": list(verdict.scores),
        "winners": list(verdict.winners),
        "decisive_move": turning_point and turning_point.number,
        "moves": [
            {
                "number": move.number,
                "seat": move.ruling.seat,
                "move": move.ruling.move,
                "points": move.ruling.points,
                "value": move.analysis.value,
                "loss": move.analysis.loss,
                "exact": move.analysis.exact,
                "decisive": move.analysis.decisive,
                "best": [{"move": best, "value": value} for best, value in move.analysis.best],
                "comment": move.analysis.comment,
            }
            for move in moves
        ],
    }


def _turning_point(verdict: Verdict, moves: list[AnalysedMove]) -> AnalysedMove | None:
    """The last decisive mistake, but never one by the player who went on to win."""
    for move in reversed(moves):
        if move.analysis.decisive and list(verdict.winners) != [move.ruling.seat]:
            return move
    return None


def analysis_lines(verdict: Verdict, moves: list[AnalysedMove]) -> Iterator[str]:
    for move in moves:
        player = verdict.players[move.ruling.seat]
        yield f"Move {move.number}, {move.ruling.move}: {_judgement(move.analysis)}  [{player}]"
    for seat, player in enumerate(verdict.players):
        own = [m.analysis for m in moves if m.ruling.seat == seat and m.analysis.loss is not None]
        exact = [analysis.loss or 0 for analysis in own if analysis.exact]
        estimated = [analysis.loss or 0 for analysis in own if not analysis.exact]
        parts = [_total(exact)] if exact else []
        parts += [f"an estimated {_total(estimated)}"] if estimated else []
        if parts:
            yield f"{player} lost {', and '.join(parts)}."
    if turning := _turning_point(verdict, moves):
        player = verdict.players[turning.ruling.seat]
        yield f"{player} threw the game away at move {turning.number}, {turning.ruling.move}."


def _total(losses: list[int]) -> str:
    return f"{sum(losses)} in {len(losses)} move{'' if len(losses) == 1 else 's'}"


def _judgement(analysis: MoveAnalysis) -> str:
    if analysis.loss is None:
        return analysis.comment or "not analysed"
    parts = [f"loses {analysis.loss}" if analysis.loss else "loses nothing"]
    if not analysis.exact:
        parts[0] += " (estimate)"
    if analysis.value is not None:
        parts.append(f"value {analysis.value:+}")
    if analysis.loss and analysis.best:
        shown = analysis.best[:_BEST_MOVES_SHOWN]
        parts.append("best " + ", ".join(f"{move} {value:+}" for move, value in shown))
    return "; ".join([*parts, analysis.comment] if analysis.comment else parts)
