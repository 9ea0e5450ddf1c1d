"""A knockout's progress: its brackets filled in from the tally."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from turnhall.tournaments.blocks import Block, Groups, ListedBlock, Pairing
from turnhall.tournaments.bracket import Node, bracket_nodes
from turnhall.tournaments.layout import Origin
from turnhall.tournaments.plan import Plan, knockout_games, stage_size
from turnhall.tournaments.results import Tally

UNKNOWN = -1


class Contest(Struct, gc=False):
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
    """`walkover`; or `replays`, `spread` or `seed`, where the scheduled games left them level."""


def contests(
    plan: Plan, stage_index: int, origin: Origin, groups: Groups, tally: Tally
) -> list[Contest]:
    """Every node of every group's bracket, but for a reset that turned out not to be needed."""
    stage = plan.stages[stage_index]
    reserved = knockout_games(plan, stage)
    first_game, first_pairing = origin
    found: list[Contest] = []
    for group_index, group in enumerate(groups):
        nodes = bracket_nodes(stage, len(group))
        settled: list[Contest] = []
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
            contest = Contest(
                node,
                group_index,
                first_pairing + index,
                first_game + node.ordinal * reserved,
                (first, second),
            )
            if node.is_bye:
                contest.winner = max(first, second)
            elif UNKNOWN not in contest.entrants:
                _settle(contest, plan, stage_index, group, tally)
            settled.append(contest)
        found += settled
        first_pairing += len(nodes)
        first_game += stage_size(plan, stage, [len(group)])[1]
    return found


def _settle(
    contest: Contest, plan: Plan, stage_index: int, seeds: Sequence[int], tally: Tally
) -> None:
    stage = plan.stages[stage_index]
    first, second = contest.entrants
    pairing = (stage_index, contest.pairing, first, second)
    contest.games, contest.points, spread_lead = tally.between(*pairing)
    if contest.games < stage.games or contest.games % 2:
        return
    lead = contest.points[0] - contest.points[1]
    if (walkover_lead := tally.walkover_lead(*pairing)) is not None:
        # If both left together, one must still fill the next place, and gives a walkover there.
        lead, contest.decided_by = walkover_lead or lead or _seed_lead(contest, seeds), "walkover"
    elif lead:
        contest.decided_by = "replays" if contest.games > stage.games else ""
    elif contest.games < knockout_games(plan, stage):
        return
    elif lead := spread_lead:
        contest.decided_by = "spread"
    else:
        lead, contest.decided_by = _seed_lead(contest, seeds), "seed"
    contest.winner, contest.loser = (first, second) if lead > 0 else (second, first)


def _seed_lead(contest: Contest, seeds: Sequence[int]) -> int:
    first, second = map(seeds.index, contest.entrants)
    return second - first


def due_blocks(
    plan: Plan, stage_index: int, standing: Sequence[Contest], opened: Sequence[Block]
) -> Iterator[Block]:
    """The games of pairings whose two sides are known, and a further pair for each that is tied."""
    games = plan.stages[stage_index].games
    firsts = {block.first for block in opened}
    for contest in standing:
        if contest.winner != UNKNOWN or UNKNOWN in contest.entrants:
            continue
        is_tied = contest.games >= games and contest.games % 2 == 0
        first, count = (
            (contest.first_game + contest.games, 2) if is_tied else (contest.first_game, games)
        )
        if first not in firsts:
            yield ListedBlock(
                first=first,
                count=count,
                stage=stage_index,
                games=count,
                round=contest.node.round,
                pairings=(Pairing(contest.pairing, contest.entrants),),
            )


def progress(standing: Sequence[Contest]) -> dict[int, tuple[int, str]]:
    """For each entrant a number that grows with how far it got, and that in words."""
    reached = {}
    for contest in standing:
        for entrant in contest.entrants:
            if entrant != UNKNOWN:
                depth = 2 * contest.node.level + (entrant != contest.loser)
                reached[entrant] = depth, contest.node.title
    for contest in {contest.group: contest for contest in standing}.values():
        if contest.winner != UNKNOWN:
            reached[contest.winner] = reached[contest.winner][0], "winner"
    return reached
