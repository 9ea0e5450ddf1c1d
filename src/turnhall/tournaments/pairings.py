"""Swiss rounds and knockout brackets, laid out for drawing."""

from collections.abc import Sequence, Set
from itertools import count

from msgspec import Struct

from turnhall.tournaments.blocks import Block, Groups, ListedBlock
from turnhall.tournaments.bracket import Side
from turnhall.tournaments.knockout import UNKNOWN, NodeState
from turnhall.tournaments.layout import Origin
from turnhall.tournaments.plan import Stage, swiss_rounds
from turnhall.tournaments.results import Tally

# Unpaired rounds all look alike, and a Swiss may have thousands.
MAX_FUTURE_ROUNDS = 32


class Source(Struct, frozen=True, gc=False):
    """The pairing that a side comes from, or -1."""

    pairing: int = UNKNOWN
    loser: bool = False


class PairingView(Struct, kw_only=True):
    """One pairing, past or to come."""

    pairing: int
    group: int
    bracket: str = ""
    """Empty in a Swiss; else `winners`, `losers`, `final` or `third`."""
    round: int
    """From 1, within its bracket. A single-elimination final carries on the winners' count."""
    slot: int
    """From 0, top to bottom within its round."""
    title: str
    """Its round in words: `semi-final`."""
    entrants: tuple[int, int] = (UNKNOWN, UNKNOWN)
    sources: tuple[Source, Source] = (Source(), Source())
    labels: tuple[str, str] = ("", "")
    """What to show for a side that has no entrant."""
    points: tuple[float, float] = (0.0, 0.0)
    games: int = 0
    """Played so far."""
    winner: int = UNKNOWN
    """An entrant; -1 until it is decided, and for a tied Swiss pairing."""
    decided_by: str = ""
    """In a knockout: `walkover`, or what parted a level pairing: `replays`, `spread` or `seed`."""
    bye: bool = False
    first_game: int = 0
    """In a knockout: the number of its first game."""


def knockout_views(states: Sequence[NodeState], *, is_seeded: bool) -> list[PairingView]:
    """Until the stage `is_seeded`, its entrants only stand in for seeds."""
    first_pairings = {state.group: state.pairing for state in reversed(states)}
    by_id = {state.pairing: state for state in states}
    crowded = {(state.group, state.node.title) for state in states if state.node.slot}

    def describe(state: NodeState, side: Side, entrant: int) -> tuple[int, Source, str]:
        source = Source()
        if side.kind != "seed":
            source = Source(first_pairings[state.group] + side.index, side.kind == "loser")
        if side.empty:
            return UNKNOWN, source, "bye"
        if entrant != UNKNOWN:
            return (entrant, source, "") if is_seeded else (UNKNOWN, source, f"seed {entrant + 1}")
        feeder = by_id[source.pairing].node
        which = feeder.title
        if (state.group, feeder.title) in crowded:
            which = f"{feeder.title}, pairing {feeder.slot + 1}"
        label = f"loser of {which}" if side.kind == "loser" else f"winner of {which}"
        return UNKNOWN, source, label

    views = []
    for state in states:
        node = state.node
        first, first_source, first_label = describe(state, node.sides[0], state.entrants[0])
        second, second_source, second_label = describe(state, node.sides[1], state.entrants[1])
        views.append(
            PairingView(
                pairing=state.pairing,
                group=state.group,
                bracket=node.bracket,
                round=node.round,
                slot=node.slot,
                title=node.title,
                entrants=(first, second),
                sources=(first_source, second_source),
                labels=(first_label, second_label),
                points=state.points,
                games=state.games,
                winner=state.winner if is_seeded else UNKNOWN,
                decided_by=state.decided_by,
                bye=node.is_bye,
                first_game=state.first_game,
            )
        )
    return views


def swiss_views(
    stage: Stage,
    stage_index: int,
    origin: Origin,
    groups: Groups,
    blocks: Sequence[Block],
    tally: Tally,
    retired: Set[int],
) -> list[PairingView]:
    group_of = {entrant: index for index, group in enumerate(groups) for entrant in group}
    views = []
    for block in (block for block in blocks if isinstance(block, ListedBlock)):
        slots = [count() for _ in groups]
        for pairing in sorted(block.pairings + block.byes, key=lambda pairing: pairing.id):
            first, second = (*pairing.entrants, UNKNOWN)[:2]
            group = group_of[first]
            view = _swiss_view(pairing.id, group, block.round, next(slots[group]), second < 0)
            view.entrants = first, second
            if view.bye:
                view.labels, view.points, view.winner = (
                    ("", "bye"),
                    (float(block.games), 0.0),
                    first,
                )
            else:
                view.games, points, _ = tally.between(stage_index, pairing.id, first, second)
                view.labels, view.points = ("", ""), points
                if view.games == block.games and points[0] != points[1]:
                    view.winner = first if points[0] > points[1] else second
            views.append(view)

    last_round = min(swiss_rounds(stage, max(map(len, groups))), len(blocks) + MAX_FUTURE_ROUNDS)
    sizes = [sum(entrant not in retired for entrant in group) for group in groups]
    for round_number in range(len(blocks) + 1, last_round + 1):
        for group, size in enumerate(sizes):
            for slot in range((size + 1) // 2 if size > 1 else 0):
                is_bye = slot == size // 2
                views.append(
                    _swiss_view(origin.pairing + len(views), group, round_number, slot, is_bye)
                )
    return views


def _swiss_view(pairing: int, group: int, round_number: int, slot: int, bye: bool) -> PairingView:
    return PairingView(
        pairing=pairing,
        group=group,
        round=round_number,
        slot=slot,
        title=f"round {round_number}",
        labels=("to be paired", "bye" if bye else "to be paired"),
        bye=bye,
    )
