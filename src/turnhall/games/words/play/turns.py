"""Whose turn comes next, and how a game ends (G3, G4, W16 to W18)."""

from turnhall.gamekit import Outcome, ScoreLine
from turnhall.games.words.play import choices
from turnhall.games.words.play.fields import StateFields
from turnhall.games.words.rules.tiles import UNKNOWN

_DROPOUT_SPREAD = -100


def next_still_in(state: StateFields, seat: int) -> int:
    seat = (seat + 1) % len(state.scores)
    while seat in state.out:
        seat = (seat + 1) % len(state.scores)
    return seat


def end_turn(state: StateFields, seat: int) -> None:
    """After the seat's turn is settled, end the game or find who moves. Changes `state`."""
    rules = state.ruleset.rules
    if rules.ending == "going-out" and not state.racks[seat] and seat not in state.out:
        state.outcome = outcome(state, "went_out", "W16", _rack_lines(state, seat))
    elif rules.ending == "blocked" and not state.bag.tiles and _is_blocked(state):
        state.outcome = outcome(state, "blocked", "W16a", _rack_lines(state))
    elif _have_all_passed(state):
        state.outcome = outcome(state, "all_passed", "W16b", _rack_lines(state))
    else:
        _find_next_turn(state, seat)


def _have_all_passed(state: StateFields) -> bool:
    """All who hold tiles, that is. A dropout holds none."""
    for seat, rack in enumerate(state.racks):
        if rack and state.passes[seat] < state.ruleset.rules.pass_rounds:
            return False
    return True


def _find_next_turn(state: StateFields, seat: int) -> None:
    most_scoreless = state.ruleset.rules.scoreless_rounds * len(state.scores)
    while state.scoreless_turns < most_scoreless:
        seat = next_still_in(state, seat)
        if not state.racks[seat]:
            continue
        if not state.owed_turns[seat]:
            state.to_move = seat
            return
        state.owed_turns = tuple(
            owed - (debtor == seat) for debtor, owed in enumerate(state.owed_turns)
        )
        state.scoreless_turns += 1
    state.outcome = outcome(state, "scoreless", "W16c", _rack_lines(state))


def _is_blocked(state: StateFields) -> bool:
    holders = [seat for seat, rack in enumerate(state.racks) if rack]
    if holders and state.ruleset.lexicon is None:
        return False
    return not any(
        UNKNOWN in state.racks[seat] or choices.can_place(state, seat) for seat in holders
    )


def _rack_lines(state: StateFields, went_out: int | None = None) -> tuple[ScoreLine, ...]:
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


def outcome(state: StateFields, reason: str, rule: str, lines: tuple[ScoreLine, ...]) -> Outcome:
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
