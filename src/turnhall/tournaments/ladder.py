"""A ladder's next games, spent where they would teach the most."""

from collections import Counter
from collections.abc import Sequence, Set
from heapq import heapify, heappop, heappush, nlargest
from itertools import combinations
from math import comb

from turnhall.ratings import fit
from turnhall.tournaments.blocks import Block, ListedBlock, Pairing
from turnhall.tournaments.plan import Plan, most_games
from turnhall.tournaments.results import Tally

BLOCK_GAMES = 36
_PAIRING_IDS = 2**31


def ladder_blocks(
    plan: Plan,
    entrants: int,
    blocks: Sequence[Block],
    tally: Tally,
    retired: Set[int],
    wanted: int = 0,
    dropped: int = 0,
) -> list[Block]:
    """Keep two blocks in flight.

    Of `blocks` only the last is read. `dropped` games ended with no result.

    With `wanted`, open one block of about that many games. A slow ladder thus pairs its bots just
    before they play, and a newcomer doesn't wait for days.
    """
    last = blocks[-1] if blocks else None
    scheduled = last.stop if last else 0
    in_flight = scheduled - tally.played - dropped
    if last and in_flight > max(last.count, 2 * BLOCK_GAMES if wanted else 0):
        return []
    games = plan.stages[0].games
    active = [entrant for entrant in range(entrants) if entrant not in retired]
    room = (most_games() - scheduled) // games
    if len(active) < plan.seats or room < 1:
        return []

    picker = _Picker(plan, entrants, active, tally)
    round_number = 0
    if isinstance(last, ListedBlock):
        round_number = last.round
        for pairing in last.pairings if in_flight else ():
            picker.expect(pairing.entrants)
    # Each block costs a fit, which a large field must spread over more games.
    block_tables = max(-(-BLOCK_GAMES // games), len(active) // (2 * plan.seats))
    if wanted:
        block_tables = min(2 * block_tables, -(-wanted // games))
    opened: list[Block] = []
    for _ in range(1 if in_flight or wanted else 2):
        if tables := picker.tables(min(block_tables, room)):
            round_number += 1
            opened.append(
                ListedBlock(
                    first=scheduled,
                    count=len(tables) * games,
                    stage=0,
                    games=games,
                    round=round_number,
                    pairings=tuple(Pairing(_pairing_id(table), table) for table in tables),
                )
            )
            scheduled += len(tables) * games
            room -= len(tables)
    return opened


def _pairing_id(table: tuple[int, ...]) -> int:
    """The same whenever the same bots meet, so that the tally doesn't grow with the games."""
    return sum(comb(entrant, place + 1) for place, entrant in enumerate(table)) % _PAIRING_IDS


class _Picker:
    def __init__(self, plan: Plan, entrants: int, active: list[int], tally: Tally) -> None:
        evidence = tally.evidence(anywhere=False)
        ratings = fit(evidence, entrants)
        self._seats, self._games, self._active = plan.seats, plan.stages[0].games, active
        self._strength = [10 ** (rating.rating / 400) for rating in ratings]
        self._played = [total.played for total in evidence.totals(entrants)]
        # A rating's variance is about this constant divided by its games.
        self._variance_scale = [
            (rating.high - rating.low) ** 2 * (played + 1)
            for rating, played in zip(ratings, self._played, strict=True)
        ]
        self._met: Counter[tuple[int, ...]] = Counter()
        for first, second, games in evidence.meetings():
            self._met[first, second] += games

    def expect(self, table: tuple[int, ...]) -> None:
        """Count games that are scheduled as if they had been played."""
        for entrant in table:
            self._played[entrant] += self._games
        for pair in combinations(table, 2):
            self._met[pair] += self._games

    def tables(self, count: int) -> list[tuple[int, ...]]:
        queue = [(-self._gain(entrant), entrant) for entrant in self._active]
        heapify(queue)
        tables: list[tuple[int, ...]] = []
        while len(tables) < count:
            queued_gain, entrant = heappop(queue)
            # One that has since been picked as a rival goes back to its new place in the queue.
            if -queued_gain == self._gain(entrant):
                tables.append(tuple(sorted([entrant, *self._rivals(entrant)])))
                self.expect(tables[-1])
            heappush(queue, (-self._gain(entrant), entrant))
        return tables

    def _gain(self, entrant: int) -> float:
        """The variance that one more game would remove.

        It fades with games played, so a bot whose interval can't narrow doesn't take them all.
        """
        return self._variance_scale[entrant] / (self._played[entrant] + 1) ** 2

    def _rivals(self, entrant: int) -> list[int]:
        """Those nearest in strength, less so the more they have met it, and the least played."""
        own = self._strength[entrant]

        def worth(rival: int) -> tuple[float, int]:
            chance = own / (own + self._strength[rival])
            met = self._met[min(entrant, rival), max(entrant, rival)]
            return chance * (1 - chance) / (met + self._games), -self._played[rival]

        others = (rival for rival in self._active if rival != entrant)
        return nlargest(self._seats - 1, others, key=worth)
