"""What each move of a game lost against the best one."""

from collections.abc import Iterator, Sequence

from turnhall.gamekit import Fetch, Json, MoveAnalysis, Replayed, Ruleset, Ruling, State, Verdict
from turnhall.matches.record import Record, replay, ruleset_of

_BEST_MOVES_SHOWN = 3
_UNKNOWN_POSITION = MoveAnalysis(None, exact=False)


def analyse_record(record: Record, fetch: Fetch) -> list[MoveAnalysis]:
    """One analysis for each move. It can take seconds, so keep it off an event loop."""
    played = replay(record, fetch)
    return _analysed(ruleset_of(record.ruleset, fetch), played.states, played.rulings)


def analyse_replayed(replayed: Replayed) -> list[MoveAnalysis]:
    return _analysed(replayed.ruleset, replayed.states, replayed.verdict.rulings)


def _analysed(
    ruleset: Ruleset, states: Sequence[State | None], rulings: Sequence[Ruling]
) -> list[MoveAnalysis]:
    known = {i: state for i, state in enumerate(states[: len(rulings)]) if state is not None}
    found = ruleset.analyse(list(known.values()), [rulings[i].move for i in known])
    by_index = dict(zip(known, found, strict=True))
    analyses = [by_index.get(index, _UNKNOWN_POSITION) for index in range(len(rulings))]
    return ruleset.review(analyses, rulings)


def analysis_json(verdict: Verdict, analyses: list[MoveAnalysis]) -> Json:
    moves = zip(verdict.rulings, analyses, strict=True)
    return {
        "game": verdict.game,
        "players": list(verdict.players),
        "scores": list(verdict.scores),
        "winners": list(verdict.winners),
        "decisive_move": _turning_point(verdict, analyses),
        "moves": [
            {
                "number": number,
                "seat": ruling.seat,
                "move": ruling.move,
                "points": ruling.points,
                "value": analysis.value,
                "loss": analysis.loss,
                "exact": analysis.exact,
                "decisive": analysis.decisive,
                "best": [{"move": best, "value": value} for best, value in analysis.best],
                "comment": analysis.comment,
            }
            for number, (ruling, analysis) in enumerate(moves, 1)
        ],
    }


def _turning_point(verdict: Verdict, analyses: list[MoveAnalysis]) -> int | None:
    """The number of the last decisive mistake, but never one by the player who went on to win."""
    for index in reversed(range(len(analyses))):
        if analyses[index].decisive and list(verdict.winners) != [verdict.rulings[index].seat]:
            return index + 1
    return None


def analysis_lines(verdict: Verdict, analyses: list[MoveAnalysis]) -> Iterator[str]:
    players, moves = verdict.players, list(zip(verdict.rulings, analyses, strict=True))
    for number, (ruling, analysis) in enumerate(moves, 1):
        yield f"Move {number}, {ruling.move}: {_judgement(analysis)}  [{players[ruling.seat]}]"
    for seat, player in enumerate(players):
        own = [each for ruling, each in moves if ruling.seat == seat and each.loss is not None]
        exact = [analysis.loss or 0 for analysis in own if analysis.exact]
        estimated = [analysis.loss or 0 for analysis in own if not analysis.exact]
        parts = [_total(exact)] if exact else []
        parts += [f"an estimated {_total(estimated)}"] if estimated else []
        if parts:
            yield f"{player} lost {', and '.join(parts)}."
    if turning := _turning_point(verdict, analyses):
        ruling = verdict.rulings[turning - 1]
        yield f"{players[ruling.seat]} threw the game away at move {turning}, {ruling.move}."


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
