"""Everything that is shown of a tournament, worked out from its blocks and tally at any moment."""

import math
from collections import Counter
from collections.abc import Sequence, Set
from itertools import combinations, pairwise

from msgspec import Struct, structs

from turnhall.ratings import Evidence, Rating, fit
from turnhall.ratings.bradley_terry import island_notices
from turnhall.ratings.evidence import Duel
from turnhall.tournaments.blocks import Block
from turnhall.tournaments.knockout import node_states
from turnhall.tournaments.layout import blocks_of, snake, stage_origin
from turnhall.tournaments.pairings import PairingView, knockout_views, swiss_views
from turnhall.tournaments.plan import KNOCKOUTS, SWISS, Plan, group_sizes
from turnhall.tournaments.results import Tally
from turnhall.tournaments.scoring import Row, Scores, assign_ranks, stage_tables, tiers


class StageReport(Struct):
    format: str
    tables: list[list[Row]]
    """One for each group, counting this stage's games alone. Empty until its field is known."""
    pairings: list[PairingView] = []
    """Of a Swiss or a knockout."""


class TournamentReport(Struct):
    rows: list[Row]
    """Best first, with the games of all stages added up."""
    notices: list[str]
    stages: list[StageReport]


class Matchup(Struct, gc=False):
    """A cell of the crosstable, from the side of `first`, the lower entrant."""

    first: int
    second: int
    wins: int
    draws: int
    losses: int
    spread: int
    pairs: tuple[int, int, int, int, int]
    """Finished pairs of games scoring 0, ½, 1, 1½ and 2. Larger tables and walkovers have none."""
    distinct_pairs: int


def standings(
    plan: Plan, entrants: int, blocks: Sequence[Block], tally: Tally, withdrawn: Set[int]
) -> TournamentReport:
    evidence = tally.evidence(anywhere=False)
    ratings = fit(evidence, entrants)
    if plan.is_ladder:
        stages = [StageReport(plan.stages[0].format, [_ladder_table(plan, tally, ratings)])]
    else:
        stages = [
            _stage_report(plan, entrants, index, blocks, tally, withdrawn)
            for index in range(len(plan.stages))
        ]
    rows = _overall(stages, entrants, tally.disqualified)
    for table in (rows, *(table for stage in stages for table in stage.tables)):
        for row in table:
            row.rating, row.rating_low, row.rating_high = structs.astuple(ratings[row.entrant])
            row.withdrawn = row.entrant in withdrawn
    notices = _repeat_notices(tally) + island_notices(evidence) + _cut_notices(stages)
    return TournamentReport(rows, notices, stages)


def _ladder_table(plan: Plan, tally: Tally, ratings: list[Rating]) -> list[Row]:
    """By rating, since points only say who has played most."""
    rows = Scores(plan, 0, (tuple(range(len(ratings))),), (), tally).rows.values()
    return assign_ranks(
        tiers(list(rows), lambda row: (row.played > 0, ratings[row.entrant].rating))
    )


def _stage_report(
    plan: Plan,
    entrants: int,
    index: int,
    blocks: Sequence[Block],
    tally: Tally,
    withdrawn: Set[int],
) -> StageReport:
    stage, origin = plan.stages[index], stage_origin(plan, entrants, index)
    own = blocks_of(index, blocks)
    is_seeded = bool(own) or index == 0
    if own:
        groups = own[0].groups
    elif is_seeded:
        groups = snake([e for e in range(entrants) if e not in withdrawn], stage.groups)
    else:
        groups = snake(range(sum(list(group_sizes(plan, entrants))[index])), stage.groups)
    tables = stage_tables(plan, index, origin, groups, own, tally) if is_seeded else []
    report = StageReport(stage.format, tables)
    if stage.format in KNOCKOUTS:
        states = node_states(plan, index, origin, groups, tally, own)
        report.pairings = knockout_views(states, is_seeded=is_seeded)
    elif stage.format == SWISS:
        retired: Set[int] = {*withdrawn, *tally.disqualified} if is_seeded else frozenset()
        report.pairings = swiss_views(stage, index, origin, groups, own, tally, retired)
    return report


def _overall(stages: list[StageReport], entrants: int, disqualified: Sequence[int]) -> list[Row]:
    """By the last stage reached, and the place in it.

    The same place in different groups goes by points, then spread, for each game of that stage.
    Those yet to play in their group come after the rest, since their place there means nothing.
    """
    is_one_table = len(stages) == 1 and len(stages[0].tables) == 1
    rows = [Row(entrant, disqualified=entrant in disqualified) for entrant in range(entrants)]
    merit: list[tuple[float, ...]] = [(-1,)] * entrants
    for index, stage in enumerate(stages):
        across_groups = len(stage.tables) > 1 and stage.format not in KNOCKOUTS
        for row in (row for table in stage.tables for row in table):
            earlier = rows[row.entrant]
            rows[row.entrant] = total = structs.replace(row)
            total.add(earlier.wins, earlier.draws, earlier.losses, earlier.spread)
            total.points = row.points + earlier.points
            total.byes += earlier.byes
            total.forfeits = dict(Counter(row.forfeits) + Counter(earlier.forfeits))
            if not is_one_table:
                # A tie-break settles a place in its own table, and not in this one.
                total.decided_by = ""
            if not across_groups:
                merit[row.entrant] = (index, -row.rank)
            elif row.played or row.byes:
                merit[row.entrant] = (index, -row.rank, *row.per_game())
            else:
                merit[row.entrant] = (index, -math.inf)
    return assign_ranks(tiers(rows, lambda row: merit[row.entrant]))


def _repeat_notices(tally: Tally) -> list[str]:
    repeats = tally.games - tally.distinct_games
    # A bot that always forfeits at once repeats itself too, and no opening would help.
    if repeats <= sum(tally.forfeits.values()):
        return []
    return [
        f"Only {tally.distinct_games:,} of {tally.games:,} games are distinct, and repeats don't"
        " narrow the rating intervals. To vary the games of deterministic bots, set openings = 4."
    ]


def _cut_notices(stages: list[StageReport]) -> list[str]:
    notices = []
    for number, (stage, following) in enumerate(pairwise(stages), 1):
        went_on = {row.entrant for table in following.tables for row in table}
        for group, table in enumerate(stage.tables, 1):
            ranks_in = {row.rank for row in table if row.entrant in went_on}
            ranks_out = {r.rank for r in table if r.entrant not in went_on and not r.withdrawn}
            where = f"stage {number}, group {group}" if len(stage.tables) > 1 else f"stage {number}"
            notices += [
                f"In {where}, nothing parted the bots ranked {rank}, so the better seed went on."
                for rank in sorted(ranks_in & ranks_out)
            ]
    return notices


def matchups(tally: Tally) -> list[Matchup]:
    """A cell for each two entrants that have met, over all stages, walkovers included.

    At a larger table a win is a finish above the other, and the spread is the lead in score.
    """
    cells = Evidence()
    spreads: Counter[tuple[int, int]] = Counter()
    for (_, _, first, second, _), duel in tally.duels.items():
        cells.add_duel(first, second, duel, duel.repeats)
        spreads[first, second] += duel.first_spread
    for (_, seated, _), pairing in tally.tables.items():
        for own, other in combinations(range(len(seated)), 2):
            cells.add_duel(seated[own], seated[other], Duel(*pairing.between(own, other)), 0)
            spreads[seated[own], seated[other]] += pairing.scores[own] - pairing.scores[other]
    return [
        Matchup(
            *key,
            duel.wins,
            duel.draws,
            duel.losses,
            spreads[key],
            duel.pairs,
            sum(duel.pairs) - duel.repeats,
        )
        for key, duel in sorted(cells.duels.items())
        if duel.played
    ]
