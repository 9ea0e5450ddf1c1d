"""Where each stage's numbers start, and how its field is dealt into groups."""

from collections.abc import Sequence
from typing import NamedTuple

from turnhall.tournaments.blocks import Block, Groups
from turnhall.tournaments.bracket import bracket_nodes
from turnhall.tournaments.plan import (
    KNOCKOUTS,
    SWISS,
    Plan,
    group_sizes,
    stage_size,
    swiss_rounds,
)


class Origin(NamedTuple):
    game: int
    pairing: int


def stage_origin(plan: Plan, entrants: int, stage_index: int) -> Origin:
    """Earlier stages keep all the numbers that they could need, so no result can move it."""
    game = pairing = 0
    for stage, sizes in zip(plan.stages[:stage_index], group_sizes(plan, entrants), strict=False):
        most = stage_size(plan, stage, sizes)[1]
        game += most
        if stage.format in KNOCKOUTS:
            pairing += sum(len(bracket_nodes(stage, size)) for size in sizes)
        elif stage.format == SWISS:
            pairing += swiss_rounds(stage, max(sizes)) * sum((size + 1) // 2 for size in sizes)
        else:
            pairing += most // stage.games
    return Origin(game, pairing)


def snake(field: Sequence[int], count: int) -> Groups:
    """Deal seeds to groups A B C, C B A, A B C, and so on."""
    groups: list[list[int]] = [[] for _ in range(count)]
    for seed, entrant in enumerate(field):
        lap, step = divmod(seed, count)
        groups[count - 1 - step if lap % 2 else step].append(entrant)
    return tuple(map(tuple, groups))


def blocks_of(stage_index: int, blocks: Sequence[Block]) -> list[Block]:
    """In opening order, so the first of them holds the stage's groups."""
    return [block for block in blocks if block.stage == stage_index]
