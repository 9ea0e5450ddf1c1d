"""Which games can be played next. It is a function of the plan, the blocks so far and the tally."""

from collections.abc import Sequence, Set
from itertools import accumulate, count
from math import comb

from msgspec import structs

from turnhall.tournaments.blocks import (
    Block,
    Groups,
    ListedBlock,
    Pairing,
    RoundRobinBlock,
)
from turnhall.tournaments.bracket import bracket_seeds
from turnhall.tournaments.knockout import due_blocks, node_states
from turnhall.tournaments.ladder import ladder_blocks
from turnhall.tournaments.layout import Origin, blocks_of, snake, stage_origin
from turnhall.tournaments.plan import GAUNTLET, KNOCKOUTS, SWISS, Plan, swiss_rounds
from turnhall.tournaments.results import Tally
from turnhall.tournaments.scoring import Row, Scores, stage_tables
from turnhall.tournaments.swiss import BYE, pair_round


def next_blocks(
    plan: Plan, entrants: int, blocks: Sequence[Block], tally: Tally, retired: Set[int]
) -> list[Block]:
    """The blocks that can open now, given those already opened, in opening order.

    The tournament is over when there are none and every opened game is in the tally. `retired`
    entrants are left out of later Swiss rounds, stages and ladder pairings.
    """
    if plan.is_ladder:
        return ladder_blocks(plan, entrants, blocks, tally, retired)
    if not blocks:
        field = [entrant for entrant in range(entrants) if entrant not in retired]
        return _open_stage(plan, entrants, 0, field)

    index = blocks[-1].stage
    stage = plan.stages[index]
    is_waiting = tally.played < sum([block.count for block in blocks])
    if is_waiting and stage.format not in KNOCKOUTS:
        return []
    own, origin = blocks_of(index, blocks), stage_origin(plan, entrants, index)
    groups = own[0].groups
    if opened := _continue_stage(plan, index, origin, groups, own, tally, retired):
        return opened
    if is_waiting or index + 1 == len(plan.stages):
        return []
    tables = stage_tables(plan, index, origin, groups, own, tally)
    finishers = [[row for row in table if row.entrant not in retired] for table in tables]
    return _open_stage(plan, entrants, index + 1, _qualifiers(plan, index, finishers))


def _qualifiers(plan: Plan, index: int, finishers: Sequence[Sequence[Row]]) -> list[int]:
    """The next stage's seeds: the winner of each group, then each runner-up, and so on."""
    origins = [
        (place, group)
        for place in range(plan.stages[index].advance)
        for group, order in enumerate(finishers)
        if place < len(order)
    ]
    # As in the overall standings, where a knockout's groups are not compared by their games.
    if plan.stages[index].format not in KNOCKOUTS:
        origins.sort(
            key=lambda at: (at[0], *(-each for each in finishers[at[1]][at[0]].per_game()))
        )
    following = plan.stages[index + 1]
    if following.format in KNOCKOUTS and following.groups == 1 and len(origins) > 2:
        _part_group_mates(origins)
    return [finishers[group][place].entrant for place, group in origins]


def _part_group_mates(origins: list[tuple[int, int]]) -> None:
    """Swap seeds of equal place, so that no first-round pairing is from one group."""
    order = bracket_seeds(len(origins))
    rival = {seed: order[position ^ 1] for position, seed in enumerate(order)}

    def clashes(seed: int, group: int) -> bool:
        return rival[seed] < len(origins) and origins[rival[seed]][1] == group

    for seed in reversed(range(len(origins))):
        place, group = origins[seed]
        if clashes(seed, group):
            # The worst first, so that a bye is the last thing to be taken from anyone.
            for other, (other_place, other_group) in reversed(list(enumerate(origins))):
                if other_place == place and other_group != group and not clashes(other, group):
                    origins[seed], origins[other] = origins[other], origins[seed]
                    break


def _open_stage(plan: Plan, entrants: int, index: int, field: Sequence[int]) -> list[Block]:
    stage = plan.stages[index]
    groups, origin = snake(field, stage.groups), stage_origin(plan, entrants, index)
    if all(len(group) < plan.seats for group in groups):
        # Withdrawals have left nothing to play here.
        if index + 1 == len(plan.stages):
            return []
        finishers = [[Row(entrant) for entrant in group] for group in groups]
        return _open_stage(plan, entrants, index + 1, _qualifiers(plan, index, finishers))
    if stage.format in (SWISS, *KNOCKOUTS):
        first, *others = _continue_stage(plan, index, origin, groups, (), Tally(), frozenset())
        return [structs.replace(first, groups=groups), *others]
    if stage.format == GAUNTLET:
        tables = [(group[0], rival) for group in groups for rival in group[1:]]
        gauntlet = ListedBlock(
            first=origin.game,
            count=len(tables) * stage.games,
            stage=index,
            games=stage.games,
            groups=groups,
            round=1,
            pairings=tuple(map(Pairing, count(origin.pairing), tables)),
            same_deals=stage.same_deals,
        )
        return [gauntlet]
    *starts, pairings = accumulate((comb(len(group), plan.seats) for group in groups), initial=0)
    round_robin = RoundRobinBlock(
        first=origin.game,
        count=pairings * stage.games,
        stage=index,
        games=stage.games,
        groups=groups,
        seats=plan.seats,
        first_pairing=origin.pairing,
        group_starts=tuple(starts),
    )
    return [round_robin]


def _continue_stage(
    plan: Plan,
    index: int,
    origin: Origin,
    groups: Groups,
    own: Sequence[Block],
    tally: Tally,
    retired: Set[int],
) -> list[Block]:
    stage = plan.stages[index]
    if stage.format in KNOCKOUTS:
        states = node_states(plan, index, origin, groups, tally, own)
        return list(due_blocks(plan, index, states, own))
    if stage.format != SWISS:
        return []
    rounds_left = swiss_rounds(stage, max(map(len, groups))) - len(own)
    if not rounds_left:
        return []

    points = {e: row.points for e, row in Scores(plan, index, groups, own, tally).rows.items()}
    earlier = [
        (*pairing.entrants, BYE)[:2]
        for block in own
        if isinstance(block, ListedBlock)
        for pairing in block.pairings + block.byes
    ]
    pairs = []
    for group in groups:
        active = [entrant for entrant in group if entrant not in retired]
        if len(active) > 1:
            members = set(active)
            history = [(first, second) for first, second in earlier if first in members]
            pairs += pair_round(active, points, history, rounds_left)
    numbered = list(enumerate(pairs, origin.pairing + len(earlier)))
    pairings = tuple(Pairing(number, pair) for number, pair in numbered if pair[1] != BYE)
    if not pairings:
        return []
    swiss_round = ListedBlock(
        first=own[-1].first + own[-1].count if own else origin.game,
        count=len(pairings) * stage.games,
        stage=index,
        games=stage.games,
        round=len(own) + 1,
        pairings=pairings,
        byes=tuple(Pairing(number, pair[:1]) for number, pair in numbered if pair[1] == BYE),
    )
    return [swiss_round]
