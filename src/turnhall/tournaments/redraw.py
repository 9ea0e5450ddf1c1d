"""Which pairings rest on results that the jury has changed, and what should have been played."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from turnhall.tournaments.blocks import Block, Groups, ListedBlock, Pairing, ScheduledGame
from turnhall.tournaments.knockout import UNKNOWN, due_blocks, node_states
from turnhall.tournaments.layout import blocks_of, stage_origin
from turnhall.tournaments.plan import KNOCKOUTS, SWISS, Plan
from turnhall.tournaments.results import Tally
from turnhall.tournaments.schedule import next_blocks


class Redraw(NamedTuple):
    blocks: list[Block]
    """The whole schedule, as far as the corrected results decide it."""
    dropped: list[ScheduledGame]
    added: list[ScheduledGame]
    advancing: list[int]
    """Entrants who should have gone on, and did not."""
    displaced: list[int]
    """Those who went on in their place."""


def redraw(
    plan: Plan,
    entrants: int,
    blocks: Sequence[Block],
    tally: Tally,
    withdrawn: Set[int],
    *,
    is_finished: bool,
) -> Redraw | None:
    """None if the schedule is what the results call for. No replay may be outstanding."""
    if not (tally.edition and plan.has_dependent_pairings):
        return None
    draw = _Draw(plan, entrants, tally, withdrawn)
    if draw.keeps_all(blocks):
        # Such as the final that a bot missed while it was disqualified.
        missing = draw.due(present=()) if is_finished else []
        if not any(block.count for block in missing):
            return None
        draw.blocks += missing
    if not draw.advancing:
        draw.compare_qualifiers(blocks)
    dropped, added = _lacking(blocks, draw.blocks), _lacking(draw.blocks, blocks)
    advancing = draw.advancing.difference(tally.disqualified)
    return Redraw(draw.blocks, dropped, added, sorted(advancing), sorted(draw.displaced))


class _Draw:
    """Goes through the schedule again, up to the first step that would now be another."""

    def __init__(self, plan: Plan, entrants: int, tally: Tally, withdrawn: Set[int]) -> None:
        self.blocks: list[Block] = []
        self.advancing: set[int] = set()
        self.displaced: set[int] = set()
        self._plan = plan
        self._entrants = entrants
        self._tally = tally
        self._withdrawn = withdrawn

    def keeps_all(self, played: Sequence[Block]) -> bool:
        stages = sorted({block.stage for block in played})
        return all(self._keeps_stage(index, blocks_of(index, played)) for index in stages)

    def compare_qualifiers(self, played: Sequence[Block]) -> None:
        """Note who would have reached each later stage, given the earlier ones as played."""
        for place, block in enumerate(played):
            if place and block.groups and not self.advancing:
                opening = self.due(_field(block.groups), played[:place])
                if opening and opening[0].stage == block.stage:
                    self._compare_fields(opening[0].groups, block.groups)

    def _compare_fields(self, rightful: Groups, played: Groups) -> None:
        self.advancing |= _field(rightful) - _field(played)
        self.displaced |= _field(played) - _field(rightful)

    def due(self, present: Iterable[int], after: Sequence[Block] = ()) -> list[Block]:
        """A withdrawn bot that is `present` in what was played had not yet left by then."""
        retired = {*self._tally.disqualified, *(set(self._withdrawn) - set(present))}
        blocks = after or self.blocks
        return next_blocks(
            self._plan, self._entrants, blocks, _results_of(blocks, self._tally), retired
        )

    def _keeps_stage(self, index: int, own: list[Block]) -> bool:
        stage_format, field = self._plan.stages[index].format, _field(own[0].groups)
        # A first stage's seeding rests on no result, so it stands. Only a Swiss is paired again,
        # without the disqualified.
        opening = own[:1] if index == 0 and stage_format != SWISS else self.due(field)
        is_same_stage = bool(opening) and opening[0].stage == index
        if index and is_same_stage:
            self._compare_fields(opening[0].groups, own[0].groups)
        if is_same_stage and stage_format in KNOCKOUTS:
            return self._keeps_knockout(index, opening[0].groups, own)
        self.blocks += opening
        if opening != own[:1]:
            return False
        for swiss_round in own[1:]:
            self.blocks += (paired := self.due(_paired_in(swiss_round)))
            if paired != [swiss_round]:
                return False
        return True

    def _keeps_knockout(self, index: int, groups: Groups, own: list[Block]) -> bool:
        plan, origin = self._plan, stage_origin(self._plan, self._entrants, index)
        kept = own
        while True:
            states = node_states(plan, index, origin, groups, _results_of(kept, self._tally))
            rightful = {Pairing(state.pairing, state.entrants) for state in states}
            still = [block for block in kept if rightful.issuperset(_pairings(block))]
            if len(still) == len(kept):
                break
            kept = still
        if len(kept) == len(own) and groups == own[0].groups:
            self.blocks += own
            return True
        for state in node_states(plan, index, origin, own[0].groups, self._tally, own):
            is_overturned = state.by_results not in (UNKNOWN, state.winner)
            if is_overturned and Pairing(state.pairing, state.entrants) in rightful:
                self.advancing.add(state.by_results)
                self.displaced.add(state.winner)
        for place, block in enumerate([*kept, *due_blocks(plan, index, states, kept)]):
            self.blocks.append(replace(block, groups=() if place else groups))
        return False


def _field(groups: Groups) -> set[int]:
    return {entrant for group in groups for entrant in group}


def _pairings(block: Block) -> tuple[Pairing, ...]:
    return block.pairings + block.byes if isinstance(block, ListedBlock) else ()


def _paired_in(block: Block) -> set[int]:
    return {entrant for pairing in _pairings(block) for entrant in pairing.entrants}


def _results_of(blocks: Sequence[Block], tally: Tally) -> Tally:
    """The tally as it was, or would have been, once these blocks and no others were played."""
    whole = {block.stage for block in blocks if not isinstance(block, ListedBlock)}
    listed = {(block.stage, pairing.id) for block in blocks for pairing in _pairings(block)}
    duels = {key: duel for key, duel in tally.duels.items() if key[0] in whole or key[:2] in listed}
    return replace(tally, duels=duels, games=sum(block.count for block in blocks), set_aside=0)


def _lacking(blocks: Sequence[Block], others: Sequence[Block]) -> list[ScheduledGame]:
    """The games of `blocks` that `others` don't have, under the same number and in those seats."""
    same = set(others)
    in_order = sorted((block for block in others if block.count), key=lambda block: block.first)
    firsts = [block.first for block in in_order]

    def is_among_others(game: ScheduledGame) -> bool:
        at = bisect_right(firsts, game.number) - 1
        return (
            at >= 0 and game.number < in_order[at].stop and in_order[at].game(game.number) == game
        )

    changed = (block for block in blocks if block not in same)
    return [game for block in changed for game in block.all_games() if not is_among_others(game)]


def tie_breaks_after(
    plan: Plan, blocks: Sequence[Block], games: Iterable[ScheduledGame]
) -> set[Block]:
    """The further pairs of games that were played because these left a knockout pairing level."""
    earliest: dict[int, int] = {}
    for game in games:
        if plan.stages[game.stage].format in KNOCKOUTS:
            earliest[game.pairing] = min(game.number, earliest.get(game.pairing, game.number))
    return {
        block
        for block in blocks
        for pairing in _pairings(block)
        if block.first > earliest.get(pairing.id, block.first)
    }


def at_stake(
    plan: Plan, blocks: Sequence[Block], games: Sequence[ScheduledGame]
) -> Iterator[ScheduledGame]:
    """The games whose pairings may turn out wrong, if these games end otherwise."""
    stage, first_round = min((game.stage, game.round) for game in games)
    stage_format = plan.stages[stage].format
    replayed = {game.pairing for game in games}
    moved: set[int] = set()
    for block in blocks:
        is_at_stake = block.stage > stage
        if block.stage == stage and isinstance(block, ListedBlock):
            if stage_format == SWISS:
                is_at_stake = block.round > first_round
            elif stage_format in KNOCKOUTS:
                [pairing] = block.pairings
                is_own = pairing.id in replayed
                is_at_stake = not (is_own or moved.isdisjoint(pairing.entrants))
                moved.update(pairing.entrants if is_own or is_at_stake else ())
        if is_at_stake:
            yield from block.all_games()
