"""One game's analysis, as JSON and in lines for a terminal."""

from collections.abc import Iterator

from msgspec import to_builtins

from turnhall.gamekit import Json, MoveAnalysis, Verdict
from turnhall.records.analysis.conclusion import conclusion
from turnhall.records.analysis.tallies import luck_and_play


def analysis_json(verdict: Verdict, analyses: list[MoveAnalysis]) -> Json:
    moves = zip(verdict.rulings, analyses, strict=True)
    splits = [luck_and_play(verdict, analyses, seat) for seat in range(len(verdict.players))]
    return {
        "verdict": to_builtins(conclusion(verdict, analyses)),
        "game": verdict.game,
        "players": list(verdict.players),
        "scores": list(verdict.scores),
        "winners": list(verdict.winners),
        "decisive_move": _last_decisive_move(verdict, analyses),
        "luck_and_play": [split._asdict() for split in splits if split],
        "moves": [
            {
                "number": index + 1,
                "seat": ruling.seat,
                "move": ruling.move,
                "points": ruling.points,
                "opening": index < verdict.opening,
                "forfeit": verdict.forfeits.get(index, ""),
                **_move_json(analysis),
            }
            for index, (ruling, analysis) in enumerate(moves)
        ],
    }


def _move_json(analysis: MoveAnalysis) -> Json:
    better = [
        to_builtins(each) | {"marks": [{"place": at, "value": value} for at, value in each.marks]}
        for each in analysis.better
    ]
    best = [{"move": move, "value": value} for move, value in analysis.best]
    fields: Json = to_builtins(analysis)
    return fields | {"best": best, "better": better, "grade": analysis.grade}


def _last_decisive_move(verdict: Verdict, analyses: list[MoveAnalysis]) -> int | None:
    """Never one by the player who went on to win."""
    for index in reversed(range(len(analyses))):
        if analyses[index].decisive and list(verdict.winners) != [verdict.rulings[index].seat]:
            return index + 1
    return None


def analysis_lines(verdict: Verdict, analyses: list[MoveAnalysis]) -> Iterator[str]:
    yield conclusion(verdict, analyses).text
    for index, (ruling, analysis) in enumerate(zip(verdict.rulings, analyses, strict=True)):
        who = "" if index < verdict.opening else f"  [{verdict.players[ruling.seat]}]"
        if cause := verdict.forfeits.get(index):
            yield f"Move {index + 1}, forfeit: {cause.replace('_', ' ')}{who}"
        else:
            yield f"Move {index + 1}, {ruling.move}: {_judgement(analysis)}{who}"
    for seat in range(len(verdict.players)):
        yield from _totals(verdict, analyses, seat)


def _totals(verdict: Verdict, analyses: list[MoveAnalysis], seat: int) -> Iterator[str]:
    exact: list[float] = []
    estimated: list[float] = []
    for ruling, each in zip(verdict.rulings, analyses, strict=True):
        if ruling.seat == seat and each.margin_lost is not None:
            (exact if each.proven else estimated).append(each.margin_lost)
        elif ruling.seat == seat and each.loss is not None:
            (exact if each.exact else estimated).append(each.loss)
    parts = [_total(exact)] if exact else []
    parts += [f"an estimated {_total(estimated)}"] if estimated else []
    if parts:
        yield f"{verdict.players[seat]} lost {', and '.join(parts)}."
    if split := luck_and_play(verdict, analyses, seat):
        lead, play = round(sum(split)), round(split.play)
        yield f"  Of a margin of {lead:+}, luck made {lead - play:+} and play {play:+}."


def _total(losses: list[float]) -> str:
    return f"{sum(losses):.0f} in {len(losses)} move{'' if len(losses) == 1 else 's'}"


def _judgement(analysis: MoveAnalysis) -> str:
    if analysis.loss is None:
        return analysis.comment or "not analysed"
    is_simulated = analysis.chance is not None and not analysis.proven
    parts = _by_chance(analysis) if is_simulated else _by_value(analysis)
    return "; ".join([*parts, analysis.comment] if analysis.comment else parts)


def _by_chance(analysis: MoveAnalysis) -> list[str]:
    parts = [f"chance {analysis.chance:.0%}"]
    if not analysis.better:
        return [*parts, "no better move found"]
    # An added game may leave out any of these figures.
    better = ", ".join(
        each.move if each.chance is None else f"{each.move} {each.chance:.0%}"
        for each in analysis.better
    )
    lost = f"{analysis.loss if analysis.margin_lost is None else analysis.margin_lost:.1f} points"
    if analysis.chance_lost is None:
        return [*parts, f"loses {lost}", f"better {better}"]
    lost = f"{analysis.chance_lost:.1%} and {lost}"
    return [*parts, f"{analysis.grade}, loses {lost}", f"better {better}"]


def _by_value(analysis: MoveAnalysis) -> list[str]:
    lost, value = (
        (analysis.margin_lost, analysis.margin)
        if analysis.proven and analysis.margin_lost is not None
        else (analysis.loss, analysis.value)
    )
    parts = [f"loses {lost:g}" if lost else "loses nothing"]
    if not analysis.exact:
        parts[0] += " (estimate)"
    if value is not None:
        parts.append(f"{'value' if value == analysis.value else 'margin'} {value:+g}")
    if analysis.better:
        moves = (f"{each.move} {(value or 0) + each.gain:+g}" for each in analysis.better)
        parts.append(f"best {', '.join(moves)}")
    return parts
