"""A game's result, and the running tally from which all standings and ratings are worked out."""

from collections.abc import Sequence
from itertools import compress
from typing import Self

from msgspec import Struct, field, msgpack, structs

from turnhall.ratings.evidence import WALKOVER, Duel, Evidence, TableScore
from turnhall.tournaments.recount import Recount

__all__ = ["WALKOVER", "Result", "Tally", "as_walkover"]

FORMAT_VERSION = 1


class Result(Struct, array_like=True, gc=False):
    """One finished game. Each tuple has an item for each seat."""

    number: int
    stage: int
    pairing: int
    deal: int
    deal_size: int
    seats: tuple[int, ...]
    """The entrant in each seat."""
    ranks: tuple[int, ...]
    scores: tuple[int, ...]
    spreads: tuple[int, ...]
    forfeits: tuple[str, ...]
    """A cause, or "". `withdrawn` marks a walkover, which counts in standings but not ratings."""
    replays: int = 0
    repeat_game: bool = False
    """This tournament already has an identical game."""
    repeat_deal: bool = False
    """This game completes a deal that the same bots have played identically in this tournament."""
    repeat_anywhere: bool = False
    """The same, in any rated tournament of the ruleset."""
    take: int = 0
    """The number of the correction that had it played again."""

    @property
    def has_forfeit(self) -> bool:
        """A walkover doesn't count as one."""
        return any(cause not in ("", WALKOVER) for cause in self.forfeits)


def as_walkover(result: Result, withdrawn: Sequence[bool]) -> Result:
    """The result once these seats are withdrawn: they come last, whatever was played."""
    merits = list(zip(withdrawn, result.ranks, strict=True))
    still_in = withdrawn.count(False)
    ranks, spreads, forfeits = [], list(result.spreads), list(result.forfeits)
    # They share a place, so how far a game had got must not part them.
    shared_spread = min(0, max(compress(result.spreads, withdrawn), default=0))
    for seat, is_out in enumerate(withdrawn):
        if is_out:
            # Never first, even if nobody is left.
            ranks.append(max(2, still_in + 1))
            spreads[seat], forfeits[seat] = shared_spread, WALKOVER
            continue
        ranks.append(1 + sum(other < merits[seat] for other in merits))
        if still_in == 1:
            # It had no game to play, so no fault of its own counts.
            spreads[seat], forfeits[seat] = max(0, spreads[seat]), ""
    return structs.replace(
        result, ranks=tuple(ranks), spreads=tuple(spreads), forfeits=tuple(forfeits)
    )


class DuelTally(Duel, array_like=True, gc=False):
    """The games of a two-seat pairing, from the side of the lower entrant."""

    repeats_anywhere: int = 0
    # Both are kept because a dropout's spread has a floor (G3).
    first_spread: int = 0
    second_spread: int = 0
    both_lost: int = 0
    """Walkovers between two withdrawn bots. They are not among those `played`."""


class TableTally(Struct, array_like=True):
    """The games of a pairing of three or more, each list in order of entrant."""

    table: TableScore
    scores: list[int]
    spreads: list[int]
    repeats_anywhere: int = 0
    all_lost: int = 0
    """Walkovers with every seat withdrawn. They are among the table's games, but are no ties."""

    def between(self, own: int, rival: int) -> tuple[int, int, int]:
        """Finishes above the rival, level and below."""
        above, level, below = self.table.between(own, rival)
        return above, level - self.all_lost, below


class OpenDeal(Struct, array_like=True, gc=False):
    """What has come in of a deal that still has games out."""

    games: int
    half_points: tuple[int, ...]
    walkover: bool
    repeat: bool
    repeat_anywhere: bool


class Tally(Struct):
    """All results so far. It ends the same in whatever order they come, each exactly once."""

    games: int = 0
    distinct_games: int = 0
    duels: dict[tuple[int, int, int, int, bool], DuelTally] = {}
    """By stage, pairing, lower entrant, higher entrant, and whether these are walkovers."""
    tables: dict[tuple[int, tuple[int, ...], bool], TableTally] = {}
    """By stage, entrants in rising order, and whether these are walkovers."""
    forfeits: dict[tuple[int, int, str], int] = {}
    """By stage, entrant and cause."""
    open_deals: dict[int, OpenDeal] = {}
    version: int = FORMAT_VERSION
    edition: int = 0
    """Which of the jury's corrections it follows. After another, it is added up anew."""
    disqualified: tuple[int, ...] = ()
    set_aside: int = 0
    """The games of those entrants. They are not among `games`, and nor are the `replaced`."""
    replaced: int = 0
    recount: Recount = field(default_factory=Recount)

    @property
    def played(self) -> int:
        """How many games of the schedule are over."""
        return self.games + self.set_aside

    @property
    def results_read(self) -> int:
        return self.played + self.replaced

    def add(self, result: Result) -> None:
        self.games += 1
        if not result.repeat_game:
            self.distinct_games += 1
        walkover = False
        if any(result.forfeits):
            walkover = WALKOVER in result.forfeits
            for entrant, cause in zip(result.seats, result.forfeits, strict=True):
                if cause:
                    key = (result.stage, entrant, cause)
                    self.forfeits[key] = self.forfeits.get(key, 0) + 1
        if len(result.seats) == 2:
            self._add_duel(result, walkover)
        else:
            self._add_table(result, walkover)

    def _add_duel(self, result: Result, walkover: bool) -> None:
        first, second = result.seats
        if first < second:
            first_rank, second_rank = result.ranks
            first_spread, second_spread = result.spreads
        else:
            first, second = second, first
            second_rank, first_rank = result.ranks
            second_spread, first_spread = result.spreads
        key = (result.stage, result.pairing, first, second, walkover)
        duel = self.duels.get(key)
        if duel is None:
            duel = self.duels[key] = DuelTally()
        half_points = (first_rank <= second_rank) + (first_rank < second_rank)
        if walkover and result.forfeits == (WALKOVER, WALKOVER):
            duel.both_lost += 1
        else:
            duel.add_game(half_points)
        duel.first_spread += first_spread
        duel.second_spread += second_spread
        if result.deal_size != 2:
            return
        other = self.open_deals.pop(result.deal, None)
        if other is None:
            self.open_deals[result.deal] = OpenDeal(
                1, (half_points,), walkover, result.repeat_deal, result.repeat_anywhere
            )
        elif not (walkover or other.walkover):
            duel.add_pair(half_points + other.half_points[0])
            if result.repeat_deal or other.repeat:
                duel.repeats += 1
                duel.repeats_anywhere += 1
            elif result.repeat_anywhere or other.repeat_anywhere:
                duel.repeats_anywhere += 1

    def _add_table(self, result: Result, walkover: bool) -> None:
        size = len(result.seats)
        order = sorted(range(size), key=result.seats.__getitem__)
        key = (result.stage, tuple(sorted(result.seats)), walkover)
        if key not in self.tables:
            self.tables[key] = TableTally(TableScore.empty(size), [0] * size, [0] * size)
        pairing = self.tables[key]
        if result.forfeits.count(WALKOVER) == size:
            # Nobody came first.
            pairing.table.games += 1
            pairing.all_lost += 1
            half_points = [0] * size
        else:
            half_points = pairing.table.add_game([result.ranks[seat] for seat in order])
        for position, seat in enumerate(order):
            pairing.scores[position] += result.scores[seat]
            pairing.spreads[position] += result.spreads[seat]
        if result.deal_size != size:
            return
        deal = self.open_deals.setdefault(
            result.deal, OpenDeal(0, (0,) * size, False, False, False)
        )
        deal.games += 1
        deal.half_points = tuple(map(sum, zip(deal.half_points, half_points, strict=True)))
        deal.walkover |= walkover
        deal.repeat |= result.repeat_deal
        deal.repeat_anywhere |= result.repeat_anywhere
        if deal.games == size:
            del self.open_deals[result.deal]
            if not deal.walkover:
                pairing.table.add_deal(deal.half_points)
                pairing.table.repeats += deal.repeat
                pairing.repeats_anywhere += deal.repeat or deal.repeat_anywhere

    def between(
        self, stage: int, pairing: int, own: int, rival: int
    ) -> tuple[int, tuple[float, float], int]:
        """A two-seat pairing's games so far, each side's points, and `own`'s lead in spread."""
        games, first, second, lead = 0, 0.0, 0.0, 0
        lower, higher = (own, rival) if own < rival else (rival, own)
        for walkover in (False, True):
            if duel := self.duels.get((stage, pairing, lower, higher, walkover)):
                games += duel.played + duel.both_lost
                first += duel.points
                second += duel.played - duel.points
                lead += duel.first_spread - duel.second_spread
        return (games, (first, second), lead) if own < rival else (games, (second, first), -lead)

    def walkover_lead(self, stage: int, pairing: int, own: int, rival: int) -> int | None:
        """Above 0 if `own` stayed in a pairing longer than its rival. None if neither left."""
        duel = self.duels.get((stage, pairing, min(own, rival), max(own, rival), True))
        if duel is None:
            return None
        return duel.wins - duel.losses if own < rival else duel.losses - duel.wins

    def evidence(self, anywhere: bool) -> Evidence:
        """What the ratings rest on. `anywhere`: repeats of other tournaments' deals count too."""
        evidence = Evidence()
        for (_, _, first, second, walkover), duel in self.duels.items():
            if not walkover:
                repeats = duel.repeats_anywhere if anywhere else duel.repeats
                evidence.add_duel(first, second, duel, repeats)
        for (_, entrants, walkover), pairing in self.tables.items():
            if not walkover:
                repeats = pairing.repeats_anywhere if anywhere else pairing.table.repeats
                evidence.add_table(entrants, pairing.table, repeats)
        return evidence

    def copy(self) -> Self:
        return self.decode(msgpack.encode(self))

    def encode(self) -> bytes:
        """Equal tallies give equal bytes."""
        return msgpack.encode(
            structs.replace(
                self,
                duels=dict(sorted(self.duels.items())),
                tables=dict(sorted(self.tables.items())),
                forfeits=dict(sorted(self.forfeits.items())),
                open_deals=dict(sorted(self.open_deals.items())),
            )
        )

    @classmethod
    def decode(cls, encoded: bytes) -> Self:
        return msgpack.decode(encoded, type=cls)
