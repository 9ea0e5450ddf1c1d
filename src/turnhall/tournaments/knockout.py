"""A knockout's progress: its brackets filled in from the tally."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from turnhall.tournaments.blocks import Block, Groups, ListedBlock, Pairing
from turnhall.tournaments.bracket import Node, bracket_nodes
from turnhall.tournaments.layout import Origin
from turnhall.tournaments.plan import Plan, knockout_games, stage_size
from turnhall.tournaments.results import Tally

UNKNOWN = -1
DISQUALIFICATION = "disqualification"


class NodeState(Struct, gc=False):
    """How one node of a bracket stands."""

    node: Node
    group: int
    pairing: int
    first_game: int
    entrants: tuple[int, int]
    games: int = 0
    points: tuple[float, float] = (0.0, 0.0)
    winner: int = UNKNOWN
    loser: int = UNKNOWN
    decided_by: str = ""
    """`walkover`; or `replays`, `spread` or `seed`, where the scheduled games left them level.

    After a correction also `disqualification`, or `upheld` where the loser `by_results` went on.
    """
    by_results: int = UNKNOWN
    """The winner as the results now have it."""


def node_states(
    plan: Plan,
    stage_index: int,
    origin: Origin,
    groups: Groups,
    tally: Tally,
    opened: Sequence[Block] = (),
) -> list[NodeState]:
    """Every node of every group's bracket, but for a reset that turned out not to be needed.

    Whoever has gone on to one of the stage's `opened` blocks stays there, whatever is corrected.
    """
    seated = {
        pairing.id: pairing.entrants
        for block in (opened if tally.edition else ())
        if isinstance(block, ListedBlock)
        for pairing in block.pairings
    }
    stage = plan.stages[stage_index]
    reserved = knockout_games(plan, stage)
    first_game, first_pairing = origin
    found: list[NodeState] = []
    for group_index, group in enumerate(groups):
        nodes = bracket_nodes(stage, len(group))
        went_on = _went_on(nodes, first_pairing, seated) if seated else {}
        settled: list[NodeState] = []
        for index, node in enumerate(nodes):
            if node.is_reset and UNKNOWN != settled[-1].winner == settled[-1].entrants[0]:
                break
            first, second = (
                UNKNOWN
                if side.empty
                else group[side.index]
                if side.kind == "seed"
                else getattr(settled[side.index], side.kind)
                for side in node.sides
            )
            state = NodeState(
                node,
                group_index,
                first_pairing + index,
                first_game + node.ordinal * reserved,
                (first, second),
            )
            if node.is_bye:
                state.winner = max(first, second)
            elif UNKNOWN not in state.entrants:
                _settle(state, plan, stage_index, group, tally)
                state.by_results = state.winner
                if index in went_on:
                    _uphold(state, *went_on[index])
            settled.append(state)
        found += settled
        first_pairing += len(nodes)
        first_game += stage_size(plan, stage, [len(group)])[1]
    return found


def _went_on(
    nodes: Sequence[Node], first_pairing: int, seated: Mapping[int, tuple[int, ...]]
) -> dict[int, tuple[str, int]]:
    """By node: `winner` or `loser`, and who has sat down in a later pairing as that."""
    went_on: dict[int, tuple[str, int]] = {}
    for index, node in reversed(list(enumerate(nodes))):
        entrants = seated.get(first_pairing + index, ())
        if node.is_bye and index in went_on:
            entrants = (went_on[index][1],) * 2
        for side, entrant in zip(node.sides, entrants, strict=False):
            if side.kind != "seed" and not side.empty:
                went_on[side.index] = side.kind, entrant
    return went_on


def _uphold(state: NodeState, kind: str, entrant: int) -> None:
    other = sum(state.entrants) - entrant
    state.winner, state.loser = (entrant, other) if kind == "winner" else (other, entrant)
    if state.by_results not in (UNKNOWN, state.winner):
        state.decided_by = "upheld"


def _settle(
    state: NodeState, plan: Plan, stage_index: int, seeds: Sequence[int], tally: Tally
) -> None:
    stage = plan.stages[stage_index]
    first, second = state.entrants
    pairing = (stage_index, state.pairing, first, second)
    state.games, state.points, spread_lead = tally.between(*pairing)
    lead = state.points[0] - state.points[1]
    if first in tally.disqualified or second in tally.disqualified:
        lead = (second in tally.disqualified) - (first in tally.disqualified)
        lead, state.decided_by = lead or _seed_lead(state, seeds), DISQUALIFICATION
    elif state.games < stage.games or state.games % 2:
        return
    elif (walkover_lead := tally.walkover_lead(*pairing)) is not None:
        # If both left together, one must still fill the next place, and gives a walkover there.
        lead, state.decided_by = walkover_lead or lead or _seed_lead(state, seeds), "walkover"
    elif lead:
        state.decided_by = "replays" if state.games > stage.games else ""
    elif state.games < knockout_games(plan, stage):
        return
    elif lead := spread_lead:
        state.decided_by = "spread"
    else:
        lead, state.decided_by = _seed_lead(state, seeds), "seed"
    state.winner, state.loser = (first, second) if lead > 0 else (second, first)


def _seed_lead(state: NodeState, seeds: Sequence[int]) -> int:
    first, second = map(seeds.index, state.entrants)
    return second - first


def due_blocks(
    plan: Plan, stage_index: int, states: Sequence[NodeState], opened: Sequence[Block]
) -> Iterator[Block]:
    """The games of pairings whose two sides are known, and a further pair for each that is tied.

    A pairing with a disqualified bot gets a block with no games, to record who had come so far.
    """
    games = plan.stages[stage_index].games
    firsts = {block.first for block in opened if block.count}
    noted = {block.first for block in opened}
    for state in states:
        if UNKNOWN in state.entrants:
            continue
        is_tied = state.games >= games and state.games % 2 == 0
        first, count = (state.first_game + state.games, 2) if is_tied else (state.first_game, games)
        if state.decided_by == DISQUALIFICATION:
            count, is_due = 0, first not in noted
        else:
            is_open = state.by_results == UNKNOWN and (is_tied or state.winner == UNKNOWN)
            is_due = is_open and first not in firsts
        if is_due:
            yield ListedBlock(
                first=first,
                count=count,
                stage=stage_index,
                games=count,
                round=state.node.round,
                pairings=(Pairing(state.pairing, state.entrants),),
            )


def progress(states: Sequence[NodeState]) -> dict[int, tuple[int, str]]:
    """For each entrant a number that grows with how far it got, and that in words."""
    reached = {}
    for state in states:
        for entrant in state.entrants:
            if entrant != UNKNOWN:
                depth = 2 * state.node.level + (entrant != state.loser)
                reached[entrant] = depth, state.node.title
    for state in {state.group: state for state in states}.values():
        if state.winner != UNKNOWN:
            reached[state.winner] = reached[state.winner][0], "winner"
    return reached
