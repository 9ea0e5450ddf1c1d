"""What refereeing a file found, as JSON and in words."""

from collections.abc import Iterator, Sequence

from msgspec import to_builtins

from turnhall.gamekit import (
    Deal,
    Fault,
    Json,
    Refusal,
    Replayed,
    Ruleset,
    Ruling,
    ScoreLine,
    Verdict,
)
from turnhall.matches.replay import Replay


def referee_moves(
    ruleset: Ruleset, players: Sequence[str], deal: Deal, moves: Sequence[tuple[int | None, str]]
) -> Replayed:
    """Play up to the first refusal. A move with no seat is made by whoever is to move."""
    played = Replay(ruleset.start(len(players), deal))
    verdict = Verdict(game=ruleset.name, players=players, rulings=played.rulings, scores=())
    try:
        played.play(moves)
    except Refusal as refusal:
        verdict.error = Fault(len(played.states), refusal.reason, refusal.rule, refusal.message)
    verdict.scores, verdict.skipped = played.state.scores, played.state.skipped_checks()
    if outcome := played.state.outcome:
        verdict.scores, verdict.winners = outcome.scores, outcome.winners
        verdict.reason, verdict.rule = outcome.reason, outcome.rule
        verdict.end_lines = outcome.lines
    return Replayed(verdict, ruleset, played.states)


def verdict_json(verdict: Verdict) -> Json:
    return {
        "game": verdict.game,
        "players": list(verdict.players),
        "valid": verdict.error is None,
        "finished": bool(verdict.reason),
        "winners": list(verdict.winners),
        "scores": list(verdict.scores),
        "error": to_builtins(verdict.error),
        "reason": verdict.reason,
        "end_lines": to_builtins(list(verdict.end_lines)),
        "skipped": list(verdict.skipped),
        "notices": list(verdict.notices),
        "moves": [_move_json(ruling) for ruling in verdict.rulings],
    }


def _move_json(ruling: Ruling) -> Json:
    move: Json = {
        "seat": ruling.seat,
        "move": ruling.move,
        "points": ruling.points,
        "scores": list(ruling.scores),
        "outcome": ruling.outcome,
        "rule": ruling.rule,
        "lines": to_builtins(list(ruling.lines)),
        "note": ruling.note,
    }
    if ruling.words:
        move["words"] = [
            {"word": word.word, "base": word.base, "points": word.points} for word in ruling.words
        ]
    return move


def explain(ruling: Ruling, players: Sequence[str]) -> str:
    """`33 = МЕЛОК 8 + ОМ 3 + РЕ 2 (W8) + 10 for five tiles (W12)`."""
    own = [line for line in ruling.lines if line.seat == ruling.seat]
    words = {word.word for word in ruling.words}
    terms = []
    for line, following in zip(own, [*own[1:], None], strict=False):
        term = f"{line.label} {line.points}" if line.label in words else _for(line)
        terms.append(term if following and following.rule == line.rule else f"{term} ({line.rule})")
    told = " + ".join(terms) or f"{ruling.outcome} ({ruling.rule})"
    parts = [f"{ruling.points} = {told}" if len(terms) > 1 or (terms and words) else told]
    parts += [_credit(line, players) for line in ruling.lines if line.seat != ruling.seat]
    return "; ".join([*parts, ruling.note] if ruling.note else parts)


def _for(line: ScoreLine) -> str:
    return f"{line.points} for {line.label}"


def _credit(line: ScoreLine, players: Sequence[str]) -> str:
    return f"{players[line.seat]} {line.points:+} for {line.label} ({line.rule})"


def move_lines(verdict: Verdict) -> Iterator[str]:
    for number, ruling in enumerate(verdict.rulings, 1):
        player = verdict.players[ruling.seat]
        yield f"Move {number}, {ruling.move}: {explain(ruling, verdict.players)}  [{player}]"
    for line in verdict.end_lines:
        yield f"At the end: {_credit(line, verdict.players)}"


def summary(verdict: Verdict) -> str:
    if error := verdict.error:
        place = f"move {error.move}: " if error.move else ""
        return f"INVALID. {place}{error.reason} ({error.rule}): {error.message}"
    pairs = zip(verdict.players, verdict.scores, strict=True)
    scores = ", ".join(f"{player} {score}" for player, score in pairs)
    if not verdict.reason:
        return f"valid, and unfinished. {scores}."
    winners = " and ".join(verdict.players[seat] for seat in verdict.winners)
    result = f"{winners} {'wins' if len(verdict.winners) == 1 else 'draw'}"
    cause = verdict.forfeits.get(len(verdict.rulings) - 1)
    reason = f"forfeit: {cause}" if cause else verdict.reason
    return f"valid. {scores}: {result} ({reason.replace('_', ' ')}, {verdict.rule})."
