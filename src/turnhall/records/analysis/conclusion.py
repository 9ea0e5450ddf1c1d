"""Says in a sentence why a game ended as it did. The site translates these sentences."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from turnhall.gamekit import RESIGN, MoveAnalysis, Verdict
from turnhall.matches.record import CANCELLED
from turnhall.records.analysis.tallies import luck_and_play

_EVEN = 0.5
# With less of a chance than this from a move on, the game counts as lost by then.
_LOST_CHANCE = 0.1
# A simulated loss of less than this is too doubtful to blame.
_MIN_CHANCE_LOST = 0.02


class Conclusion(Struct, frozen=True):
    kind: str
    """One of: thrown, lost, forfeit, resigned, draw, unfinished, cancelled, unjudged."""
    text: str
    seat: int | None = None
    """Whose loss, or missed win, it explains."""
    move: int | None = None
    """The number of the move to blame."""
    lost_by: int | None = None


class _Move(NamedTuple):
    number: int
    seat: int
    text: str
    analysis: MoveAnalysis

    @property
    def chance_before(self) -> float | None:
        chance = self.analysis.chance
        return None if chance is None else chance + (self.analysis.chance_lost or 0)


def conclusion(verdict: Verdict, analyses: Sequence[MoveAnalysis]) -> Conclusion:
    if CANCELLED in verdict.forfeits.values():
        return Conclusion("cancelled", "The game was cancelled, and nobody won it.")
    if not verdict.winners:
        return Conclusion("unfinished", "The game is not finished, so nobody has lost it yet.")
    chosen = [
        _Move(number, ruling.seat, ruling.move, analysis)
        for number, (ruling, analysis) in enumerate(zip(verdict.rulings, analyses, strict=True), 1)
        if analysis.loss is not None
    ]
    losers = [seat for seat in range(len(verdict.players)) if seat not in verdict.winners]
    if not losers:
        return _draw(verdict, chosen)
    left = {each.seat: index for index, each in enumerate(verdict.rulings) if each.move == RESIGN}
    # Of several losers, the one who came nearest.
    seat = max(losers, key=lambda seat: (seat not in left, left.get(seat), verdict.scores[seat]))
    name, own = verdict.players[seat], [move for move in chosen if move.seat == seat]
    if seat in left:
        number = left[seat] + 1
        if left[seat] in verdict.forfeits:
            cause = verdict.forfeits[left[seat]].replace("_", " ")
            text = f"{name} lost by forfeit at move {number}: {cause}."
            return Conclusion("forfeit", text, seat, number)
        last_chance = own[-1].analysis.chance if own else None
        is_hopeless = last_chance is not None and last_chance < _LOST_CHANCE
        is_lost = analyses[left[seat]].proven or is_hopeless
        if analyses[left[seat]].decisive or not is_lost:
            text = f"{name} lost by resigning at move {number}."
            return Conclusion("resigned", text, seat, number)
    if not own:
        return Conclusion("unjudged", f"{name} lost, but made no move that can be judged.", seat)
    return _thrown(name, own) or _lost(verdict, analyses, own)


def _draw(verdict: Verdict, moves: list[_Move]) -> Conclusion:
    for move in reversed(moves):
        if move.analysis.grade == "blunder" and (move.chance_before or 0) > _EVEN:
            name, number = verdict.players[move.seat], move.number
            text = f"The game was drawn. {name} missed a win at move {number}, {move.text}."
            return Conclusion("draw", text, move.seat, number)
    return Conclusion("draw", "The game was drawn. No missed win was found.")


def _thrown(name: str, own: list[_Move]) -> Conclusion | None:
    """The last move that was made with an even chance or better, if it was a blunder."""
    for move in reversed(own):
        before, after = move.chance_before, move.analysis.chance
        text = f"{name} threw the game away at move {move.number}, {move.text}."
        if not move.analysis.exact and after is None:
            return None
        if before is None or after is None:
            # A game may mark such a move without giving chances.
            if move.analysis.decisive:
                return Conclusion("thrown", text, move.seat, move.number)
            continue
        if before < _EVEN:
            continue
        if after >= _EVEN or move.analysis.grade != "blunder":
            return None
        if not move.analysis.proven:
            text += f" The chance of winning fell from {before:.0%} to {after:.0%}."
        return Conclusion("thrown", text, move.seat, move.number)
    return None


def _lost_by(own: list[_Move]) -> int | None:
    lost_by = None
    for move in reversed(own):
        if move.chance_before is None or move.chance_before >= _LOST_CHANCE:
            break
        lost_by = move.number
    return lost_by


def _lost(verdict: Verdict, analyses: Sequence[MoveAnalysis], own: list[_Move]) -> Conclusion:
    seat, lost_by = own[0].seat, _lost_by(own)
    name = verdict.players[seat]
    seats = [ruling.seat for ruling in verdict.rulings]
    is_from_start = lost_by == seats.index(seat, verdict.opening) + 1
    if is_from_start and verdict.opening:
        text = f"{name} had already lost when the referee's opening ended."
        return Conclusion("lost", text, seat, lost_by=lost_by)
    if is_from_start:
        text = f"{name} had already lost before making a move."
        return Conclusion("lost", text, seat, lost_by=lost_by)
    if lost_by:
        sentences = [f"{name} had already lost by move {lost_by}."]
    else:
        sentences = [f"{name} lost, though no one move is known to have decided it."]
    cause = _likeliest_cause([move for move in own if not lost_by or move.number < lost_by])
    split = luck_and_play(verdict, analyses, seat)
    is_unlucky = split is not None and split.luck < min(0, split.play)
    # Luck is counted in points, and one blunder can lose a close game by few.
    is_unlucky &= not (cause and cause.analysis.grade == "blunder")
    if cause and is_unlucky:
        sentences.append(f"The costliest mistake was move {cause.number}, {cause.text}.")
    elif cause:
        sentences.append(f"The likeliest cause is move {cause.number}, {cause.text}.")
    elif not is_unlucky:
        sentences.append("No mistake that explains it was found.")
    if is_unlucky:
        sentences.append("The luck of the draw counted for more than play.")
    return Conclusion("lost", " ".join(sentences), seat, cause.number if cause else None, lost_by)


def _likeliest_cause(moves: list[_Move]) -> _Move | None:
    """The worst known mistake; else the last move whose worth is not known."""
    worst = max(reversed(moves), key=_harm, default=None)
    unknown = [move for move in moves if move.analysis.chance is None]
    return worst if worst and any(_harm(worst)) else unknown[-1] if unknown else None


def _harm(move: _Move) -> tuple[float, float]:
    analysis = move.analysis
    if analysis.chance is None:
        return 0, analysis.loss or 0
    lost = analysis.chance_lost or 0
    return lost if lost >= _MIN_CHANCE_LOST else 0, 0
