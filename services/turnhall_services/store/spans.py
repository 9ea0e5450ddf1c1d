"""A span is some games of a tournament's queue: "FIRST STOP", and then any facts as JSON.

lua/choose_games.lua goes by those facts, and adds to them.
"""

import msgspec
from msgspec import Struct

from turnhall.tournaments.blocks import Block, ListedBlock, RoundRobinBlock
from turnhall_services.store.documents import Tournament


class _Facts(Struct, omit_defaults=True):
    origin: int
    """The first game of some pairing, and in a round-robin of some round."""
    games: int
    """In each pairing."""
    bots: tuple[int, ...] = ()
    """The entrants, where the span is one pairing."""
    round: int = 0
    """The games in each round of a Berger table."""
    width: int = 0
    step: int = 0
    """In a band, the span is only the first `width` games of each `step`, from the origin."""


def spans_of(tournament: Tournament, block: Block) -> list[str]:
    if not block.count:
        return []
    games = block.games
    if isinstance(block, ListedBlock) and not tournament.is_test:
        return [
            _span(first, first + games, _Facts(first, games, block.game(first).seats))
            for first in range(block.first, block.stop, games)
        ]
    if isinstance(block, RoundRobinBlock):
        # People who watch expect the rounds in their order.
        may_reorder = block.seats == 2 and not tournament.pace_of(block.stage)
        firsts_of_groups = [block.first + start * games for start in block.group_starts]
        stops = [*firsts_of_groups[1:], block.stop]
        return [
            _span(first, stop, _Facts(first, games, round=len(group) // 2 * games * may_reorder))
            for group, first, stop in zip(block.groups, firsts_of_groups, stops, strict=True)
            if first < stop
        ]
    return [f"{block.first} {block.stop}"]


def games_in(span: bytes) -> int:
    first, stop, *text = span.split(maxsplit=2)
    facts = msgspec.json.decode(text[0], type=_Facts) if text else None
    if not (facts and facts.step):
        return int(stop) - int(first)
    (first_step, into_first), (last_step, into_last) = (
        divmod(int(number) - facts.origin, facts.step) for number in (first, stop)
    )
    whole_steps = (last_step - first_step) * facts.width
    return whole_steps + min(into_last, facts.width) - min(into_first, facts.width)


def _span(first: int, stop: int, facts: _Facts) -> str:
    return f"{first} {stop} {msgspec.json.encode(facts).decode()}"
