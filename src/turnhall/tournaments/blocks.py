"""Runs of games that can be played now, each small enough to store whatever its length."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import permutations

from msgspec import Struct, msgpack
from msgspec.structs import replace

from turnhall.tournaments.round_robin import berger_pairing, larger_table

Groups = tuple[tuple[int, ...], ...]


class ScheduledGame(Struct, frozen=True, gc=False):
    number: int
    stage: int
    round: int
    """From 1."""
    pairing: int
    deal: int
    """The number of the deal's first game."""
    leg: int
    deal_size: int
    seats: tuple[int, ...]
    """The entrant in each seat."""
    shared_with: range | None = None
    """Where all pairings get the same deals: the first game of this one in each."""
    theta: tuple[float, ...] = ()
    """In a tuning: the values that the two sides' are varied from."""


class Pairing(Struct, frozen=True, array_like=True, gc=False):
    """Entrants in the order that they first sit. One alone has a bye."""

    id: int
    entrants: tuple[int, ...]


class Block(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """Consecutively numbered games, `games` of them for each pairing in turn."""

    first: int
    count: int
    stage: int
    games: int
    groups: Groups = ()
    """The stage's field, each group in seeding order. Only a stage's first block has it."""

    @property
    def stop(self) -> int:
        return self.first + self.count

    def game(self, number: int) -> ScheduledGame:
        offset = number - self.first
        if not 0 <= offset < self.count:
            raise IndexError(f"game {number} is not among the {self.count} from {self.first}")
        index, game_of_pairing = divmod(offset, self.games)
        round_number, pairing = self._pairing(index)
        table, size = pairing.entrants, len(pairing.entrants)
        leg = game_of_pairing % size
        deal = number - leg
        if size > 2:
            # Rotation never changes who follows whom, so that changes from deal to deal.
            circles = _circles(size)
            table = tuple(table[place] for place in circles[deal // size % len(circles)])
        return ScheduledGame(
            number, self.stage, round_number, pairing.id, deal, leg, size, table[leg:] + table[:leg]
        )

    def all_games(self) -> Iterator[ScheduledGame]:
        return map(self.game, range(self.first, self.stop))

    def _pairing(self, index: int) -> tuple[int, Pairing]:
        """The round and the pairing that the `index`th run of games belongs to."""
        raise NotImplementedError


class RoundRobinBlock(Block, frozen=True, kw_only=True, tag="round-robin-1"):
    """A whole round-robin, group after group."""

    seats: int
    first_pairing: int
    group_starts: tuple[int, ...]
    """How many pairings come before each group's."""

    def _pairing(self, index: int) -> tuple[int, Pairing]:
        group_index = bisect_right(self.group_starts, index) - 1
        group, within = self.groups[group_index], index - self.group_starts[group_index]
        places: tuple[int, ...]
        if self.seats == 2:
            round_number, places = berger_pairing(len(group), within)
        else:
            round_number, places = 1, larger_table(len(group), self.seats, within)
        table = tuple([group[place] for place in places])
        return round_number, Pairing(self.first_pairing + index, table)


class ListedBlock(Block, frozen=True, kw_only=True, tag="listed-1"):
    """Pairings of one round, named one by one."""

    round: int
    pairings: tuple[Pairing, ...]
    byes: tuple[Pairing, ...] = ()
    same_deals: bool = False

    def game(self, number: int) -> ScheduledGame:
        game = super().game(number)
        if not self.same_deals:
            return game
        first = self.first + (game.deal - self.first) % self.games
        return replace(game, shared_with=range(first, self.stop, self.games))

    def _pairing(self, index: int) -> tuple[int, Pairing]:
        return self.round, self.pairings[index]


class TuningBlock(Block, frozen=True, kw_only=True, tag="tuning-1"):
    """One batch of a tuning's pairs."""

    theta: tuple[float, ...]

    def game(self, number: int) -> ScheduledGame:
        return replace(super().game(number), theta=self.theta)

    def _pairing(self, index: int) -> tuple[int, Pairing]:
        return 1, Pairing(0, (0, 1))


@cache
def _circles(size: int) -> list[tuple[int, ...]]:
    return [(0, *others) for others in permutations(range(1, size))]


def encode_block(block: Block) -> bytes:
    """The tag in the bytes holds the format's version."""
    return msgpack.encode(block)


_decoder: msgpack.Decoder[Block] = msgpack.Decoder(RoundRobinBlock | ListedBlock | TuningBlock)


def decode_block(encoded: bytes) -> Block:
    return _decoder.decode(encoded)
