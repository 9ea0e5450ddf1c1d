"""The shape of a knockout, which depends only on its format and the size of its field."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from turnhall.tournaments.plan import DOUBLE_ELIMINATION, Stage

_LAST_ROUNDS = ("final", "semi-final", "quarter-final")


class Side(Struct, frozen=True, gc=False):
    """Where one side of a pairing comes from: a seed, or an earlier node."""

    kind: Literal["seed", "winner", "loser"]
    index: int
    empty: bool
    """Nobody will ever come this way."""


class Node(Struct, frozen=True, gc=False):
    """A place for a pairing. It comes after the nodes that feed it."""

    bracket: str
    round: int
    slot: int
    sides: tuple[Side, Side]
    title: str
    level: int
    """How far a bot here has come. Going out at a higher level ranks higher."""
    ordinal: int
    """How many nodes before it have games to play."""
    is_reset: bool = False
    """Played only if the grand final was its loser's first defeat."""

    @property
    def is_bye(self) -> bool:
        return self.sides[0].empty or self.sides[1].empty


def seed_order(size: int) -> list[int]:
    """Seeds, from 0, down a bracket whose size is a power of two. Neighbours meet first."""
    order = [0]
    while len(order) < size:
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return order


def bracket_seeds(field: int) -> list[int]:
    """`seed_order` for the smallest bracket that holds the field. Seeds past it are byes."""
    return seed_order(1 << (field - 1).bit_length())


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._played = 0

    def add_round(
        self,
        sides: list[Side],
        bracket: str,
        number: int,
        title: str,
        level: int,
        *,
        is_reset: bool = False,
    ) -> tuple[list[Side], list[Side]]:
        """Pair neighbours, and return the winners and the losers."""
        winners, losers = [], []
        for slot, pair in enumerate(zip(sides[::2], sides[1::2], strict=True)):
            node = Node(bracket, number, slot, pair, title, level, self._played, is_reset)
            winners.append(Side("winner", len(self.nodes), pair[0].empty and pair[1].empty))
            losers.append(Side("loser", len(self.nodes), node.is_bye))
            self.nodes.append(node)
            self._played += not node.is_bye
        return winners, losers


def _single(builder: _Builder, alive: list[Side], third_place: bool) -> None:
    rounds = len(alive).bit_length() - 1
    losers: list[Side] = []
    for number in range(1, rounds + 1):
        left = rounds - number
        if not left and third_place:
            builder.add_round(losers, "third", number, "match for third", number - 1)
        title = _LAST_ROUNDS[left] if left < len(_LAST_ROUNDS) else f"round of {len(alive)}"
        alive, losers = builder.add_round(
            alive, "winners" if left else "final", number, title, number
        )


def _double(builder: _Builder, unbeaten: list[Side]) -> None:
    rounds = len(unbeaten).bit_length() - 1

    def losers_round(sides: list[Side], number: int) -> list[Side]:
        title = "losers' final" if number == 2 * rounds - 2 else f"losers' round {number}"
        return builder.add_round(sides, "losers", number, title, number)[0]

    beaten: list[Side] = []
    for number in range(1, rounds + 1):
        title = "winners' final" if number == rounds else f"winners' round {number}"
        level = max(1, 2 * number - 2)
        unbeaten, dropped = builder.add_round(unbeaten, "winners", number, title, level)
        if number == 1:
            beaten = dropped
            continue
        beaten = losers_round(beaten, 2 * number - 3)
        # Each drops into its neighbour's part of the draw, where it has met nobody yet.
        crossed = [dropped[(slot ^ 1) % len(dropped)] for slot in range(len(dropped))]
        sides = [side for pair in zip(crossed, beaten, strict=True) for side in pair]
        beaten = losers_round(sides, 2 * number - 2)
    winner, loser = builder.add_round(unbeaten + beaten, "final", 1, "grand final", 2 * rounds)
    builder.add_round(loser + winner, "final", 2, "grand final reset", 2 * rounds, is_reset=True)


@lru_cache(maxsize=64)
def bracket_nodes(stage: Stage, field: int) -> tuple[Node, ...]:
    if field < 2:
        return ()
    builder = _Builder()
    seeds = [Side("seed", seed, seed >= field) for seed in bracket_seeds(field)]
    if stage.format == DOUBLE_ELIMINATION:
        _double(builder, seeds)
    else:
        _single(builder, seeds, stage.third_place and field >= 4)
    return tuple(builder.nodes)
