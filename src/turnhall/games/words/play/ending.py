"""How a game ends (G3, G4, W16a to W18)."""

from turnhall.gamekit import Outcome, ScoreLine
from turnhall.games.words.play import choices
from turnhall.games.words.play.position import Position
from turnhall.games.words.rules.tiles import UNKNOWN

_DROPOUT_SPREAD = -100


def is_blocked(state: Position) -> bool:
    """W16a. Without a lexicon, or with an unknown rack, a placement can't be ruled out."""
    for seat, rack in enumerate(state.racks):
        if rack and (
            state.ruleset.lexicon is None or UNKNOWN in rack or choices.can_place(state, seat)
        ):
            return False
    return True


def rack_lines(state: Position, went_out: int | None = None) -> tuple[ScoreLine, ...]:
    """W18. An unknown tile counts for nothing."""
    tile_set = state.ruleset.rules.tiles
    lines = [
        ScoreLine(seat, -tile_set.worth(rack), "W18", f"{rack} left on the rack")
        for seat, rack in enumerate(state.racks)
        if rack.strip(UNKNOWN)
    ]
    if went_out is not None and lines:
        lines.append(ScoreLine(went_out, -sum(line.points for line in lines), "W18", "going out"))
    return tuple(lines)


def outcome(state: Position, reason: str, rule: str, lines: tuple[ScoreLine, ...]) -> Outcome:
    scores = list(state.scores)
    for line in lines:
        scores[line.seat] += line.points
    seats = range(len(scores))
    # Whoever is still in stayed longest; among them, the score decides.
    merits = [
        (state.out.index(seat), 0) if seat in state.out else (len(scores), scores[seat])
        for seat in seats
    ]
    ranks = tuple(1 + sum(other > merit for other in merits) for merit in merits)
    spreads = [scores[seat] - max(scores[:seat] + scores[seat + 1 :]) for seat in seats]
    for seat in state.out:
        spreads[seat] = min(spreads[seat], _DROPOUT_SPREAD)
    winners = tuple(seat for seat in seats if ranks[seat] == 1)
    return Outcome(reason, rule, tuple(scores), winners, ranks, tuple(spreads), lines)
