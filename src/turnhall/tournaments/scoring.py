"""The tables of one stage: points, tie-breaks and ranks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, permutations
from operator import attrgetter

from msgspec import Struct

from turnhall.ratings.bradley_terry import UNRATED
from turnhall.tournaments.blocks import Block, Groups, ListedBlock
from turnhall.tournaments.knockout import UNKNOWN, node_states, progress
from turnhall.tournaments.layout import Origin
from turnhall.tournaments.plan import KNOCKOUTS, SWISS, Plan
from turnhall.tournaments.results import WALKOVER, Tally


class Row(Struct):
    """One entrant's line. At a larger table only first place is a win, or a draw if shared."""

    entrant: int
    rank: int = 1
    played: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    points: float = 0.0
    head_to_head: float = 0.0
    """Points against those level on points; 0 unless they have all met."""
    sonneborn_berger: float = 0.0
    buchholz: float = 0.0
    spread: int = 0
    byes: int = 0
    decided_by: str = ""
    """The name of the field that set it apart from those level on points."""
    forfeits: dict[str, int] = {}
    """By cause. A walkover is no fault of the bot's, so it is not among them."""
    rating: float = UNRATED.rating
    rating_low: float = UNRATED.low
    rating_high: float = UNRATED.high
    reached: str = ""
    """How far it got in a knockout, such as `semi-final` or `winner`."""
    withdrawn: bool = False
    disqualified: bool = False

    def add(self, wins: int, draws: int, losses: int, spread: int) -> None:
        self.played += wins + draws + losses
        self.wins += wins
        self.draws += draws
        self.losses += losses
        self.points += wins + draws / 2
        self.spread += spread

    def per_game(self) -> tuple[float, float]:
        """Points and spread for each game played, which compare across groups of any size."""
        games = max(1, self.played)
        return (self.wins + self.draws / 2) / games, self.spread / games


class Scores:
    """What each entrant has scored in one stage, in all and against each rival."""

    def __init__(
        self, plan: Plan, stage_index: int, groups: Groups, blocks: Sequence[Block], tally: Tally
    ) -> None:
        """`blocks` are this stage's."""
        self.rows = {
            entrant: Row(entrant, disqualified=entrant in tally.disqualified)
            for group in groups
            for entrant in group
        }
        self.against: dict[int, dict[int, float]] = {e: defaultdict(float) for e in self.rows}
        self._add_games(stage_index, tally)
        if plan.stages[stage_index].format == SWISS:
            self._add_swiss_rounds([block for block in blocks if isinstance(block, ListedBlock)])
        for entrant, row in self.rows.items():
            row.sonneborn_berger = float(
                sum(won * self.rows[rival].points for rival, won in self.against[entrant].items())
            )

    def _add_games(self, stage_index: int, tally: Tally) -> None:
        rows, against = self.rows, self.against
        for (stage, _, first, second, _), duel in tally.duels.items():
            if stage == stage_index:
                wins, draws, losses = duel.wins, duel.draws, duel.losses
                rows[first].add(wins, draws, losses + duel.both_lost, duel.first_spread)
                rows[second].add(losses, draws, wins + duel.both_lost, duel.second_spread)
                against[first][second] += wins + draws / 2
                against[second][first] += losses + draws / 2
        for (stage, seated, _), pairing in tally.tables.items():
            if stage == stage_index:
                for position, entrant in enumerate(seated):
                    rows[entrant].add(*pairing.table.own(position), pairing.spreads[position])
                for own, other in permutations(range(len(seated)), 2):
                    above, level, _ = pairing.between(own, other)
                    against[seated[own]][seated[other]] += above + level / 2
        for (stage, entrant, cause), count in sorted(tally.forfeits.items()):
            if stage == stage_index and cause != WALKOVER:
                rows[entrant].forfeits[cause] = count

    def _add_swiss_rounds(self, rounds: list[ListedBlock]) -> None:
        """A bye scores as a pairing won outright, against a rival as good as oneself."""
        for block in rounds:
            for bye in block.byes:
                if not (row := self.rows[bye.entrants[0]]).disqualified:
                    row.byes += 1
                    row.points += block.games
        for row in self.rows.values():
            row.buchholz = row.byes * row.points
        for block in rounds:
            for pairing in block.pairings:
                first, second = (self.rows[entrant] for entrant in pairing.entrants)
                if not (first.disqualified or second.disqualified):
                    first.buchholz += second.points
                    second.buchholz += first.points


def tiers(
    rows: Sequence[Row], merit: Callable[[Row], float | tuple[float, ...]]
) -> list[list[Row]]:
    """Runs of equal merit, best first. Equals stay in the order given."""
    ordered = sorted(rows, key=merit, reverse=True)
    return [list(equals) for _, equals in groupby(ordered, key=merit)]


def assign_ranks(ordered_tiers: Sequence[Sequence[Row]]) -> list[Row]:
    """Equals share a rank: 1, 2, 2, 4. The disqualified share the last."""
    ranked: list[Row] = []
    last = [row for tier in ordered_tiers for row in tier if row.disqualified]
    others = ([row for row in tier if not row.disqualified] for tier in ordered_tiers)
    for tier in (*others, last):
        for row in tier:
            row.rank = len(ranked) + 1
        ranked += tier
    return ranked


def _break_ties(level: list[Row], tie_breaks: Sequence[str]) -> list[list[Row]]:
    if len(level) == 1 or not tie_breaks:
        return [level]
    split = tiers(level, attrgetter(tie_breaks[0]))
    if len(split) > 1:
        for row in level:
            row.decided_by = tie_breaks[0]
    return [tier for part in split for tier in _break_ties(part, tie_breaks[1:])]


def _rank_by_points(rows: list[Row], scores: Scores, strength_of_field: str) -> list[Row]:
    ordered = []
    for level in tiers(rows, lambda row: (row.points, row.disqualified)):
        tied = {row.entrant for row in level}
        # Unless all have met, it would reward those who happened to be paired together.
        if all(len(scores.against[e].keys() & tied) == len(tied) - 1 for e in tied):
            for row in level:
                won = scores.against[row.entrant]
                row.head_to_head = float(sum(won[rival] for rival in tied - {row.entrant}))
        ordered += _break_ties(level, ("head_to_head", strength_of_field, "spread"))
    return assign_ranks(ordered)


def stage_tables(
    plan: Plan,
    stage_index: int,
    origin: Origin,
    groups: Groups,
    blocks: Sequence[Block],
    tally: Tally,
) -> list[list[Row]]:
    """A ranked table for each group. Those who share a rank are listed by seed."""
    scores = Scores(plan, stage_index, groups, blocks, tally)
    tables = [[scores.rows[entrant] for entrant in group] for group in groups]
    stage_format = plan.stages[stage_index].format
    if stage_format not in KNOCKOUTS:
        strength_of_field = "buchholz" if stage_format == SWISS else "sonneborn_berger"
        return [_rank_by_points(table, scores, strength_of_field) for table in tables]
    states = node_states(plan, stage_index, origin, groups, tally, blocks)
    depths = dict.fromkeys(scores.rows, 0)
    for entrant, (depth, title) in progress(states).items():
        if entrant not in tally.disqualified:
            depths[entrant], scores.rows[entrant].reached = depth, title
    for state in states:
        if state.node.is_bye and state.winner not in (UNKNOWN, *tally.disqualified):
            scores.rows[state.winner].byes += 1
    return [assign_ranks(tiers(table, lambda row: depths[row.entrant])) for table in tables]
