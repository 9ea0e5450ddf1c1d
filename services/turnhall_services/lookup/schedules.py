"""A tournament's or a friendly match's games, by number."""

import threading
from bisect import bisect_right
from functools import cached_property
from typing import Generic, TypeVar, cast

from turnhall.gamekit import Ruleset
from turnhall.matches.book import repeats_of_deals
from turnhall.tournaments.blocks import Block, ScheduledGame
from turnhall.tournaments.corrections import Corrected
from turnhall.tournaments.plan import ROUND_ROBIN, Plan, Stage
from turnhall.tournaments.tuning import Spsa
from turnhall_services.lookup.contests import takes_part
from turnhall_services.lookup.rulesets import Rulesets
from turnhall_services.lookup.versions import is_visible
from turnhall_services.rpc.access import PEOPLE, Caller
from turnhall_services.rpc.errors import NotFound
from turnhall_services.store import Store
from turnhall_services.store.documents import Event, EventState, Friendly, Tournament
from turnhall_services.store.lru import LruCache

_LADDER_BLOCKS = 8

_Event = TypeVar("_Event", Tournament, Friendly)


class _EventSchedule(Generic[_Event]):
    def __init__(self, store: Store, rulesets: Rulesets, event: _Event) -> None:
        self.event: _Event = event
        self.is_gone = False
        """It has expired, or been deleted."""
        self.is_outdated = False
        """An edit before its start has given it other rules, or made it a ladder or none."""
        self._store = store
        self._rulesets = rulesets

    @cached_property
    def ruleset(self) -> Ruleset:
        return self._rulesets.thaw(self.event.ruleset)

    @cached_property
    def book_repeats(self) -> list[int]:
        """Once it has started, with a book."""
        return repeats_of_deals(self.event.book)

    def latest(self) -> _Event:
        """The document, brought up to date at the cost of one small read."""
        revision = self._store.tournaments.revision(self.event.id)
        self.is_gone = revision is None
        if revision != self.event.revision:
            event = cast(_Event, self._store.tournaments.event(self.event.id) or self.event)
            self.is_outdated |= _kind_of(event) != _kind_of(self.event)
            self.event = event
        return self.event


def _kind_of(event: Event) -> tuple[str, bool]:
    return event.ruleset.id, bool(event.plan and event.plan.is_ladder)


class FriendlySchedule(_EventSchedule[Friendly]):
    corrected = Corrected(Plan((Stage(ROUND_ROBIN),)))

    def game(self, number: int, take: int = 0) -> ScheduledGame | None:
        seats = tuple(range(len(self.event.entrants)))
        return None if number or take else ScheduledGame(0, 0, 1, 0, 0, 0, 1, seats)

    def is_visible_to(self, caller: Caller) -> bool:
        """Whoever has its id may look."""
        return True

    def is_listed_for(self, caller: Caller) -> bool:
        versions = (entrant.version for entrant in self.event.entrants if entrant.version)
        return all(is_visible(version, caller) for version in versions)


class Schedule(_EventSchedule[Tournament]):
    """A tournament, with the blocks opened so far."""

    def __init__(self, store: Store, rulesets: Rulesets, tournament: Tournament) -> None:
        super().__init__(store, rulesets, tournament)
        self._corrected = tournament.corrected()
        self._stored: list[Block] = []
        self._blocks: list[Block] = []
        self._in_order: list[Block] = []
        self._first_block = 0
        self._lock = threading.Lock()

    @property
    def tournament(self) -> Tournament:
        return self.event

    @cached_property
    def spsa(self) -> Spsa:
        """For a tuning that has started."""
        event = self.tournament
        version = event.entrants[0].version
        assert event.tuning and version
        games = event.plan.stages[0].games
        return Spsa(event.tuning, version.params, version.values, event.seed, games)

    @property
    def corrected(self) -> Corrected:
        event, corrected = self.event, self._corrected
        if corrected.edition != event.edition:
            self._corrected = corrected = event.corrected()
        return corrected

    def blocks(self) -> list[Block]:
        """Those that stand, in opening order, brought up to date."""
        with self._lock:
            known = len(self._stored)
            while True:
                first_block = self.corrected.first_block
                if opened := self._store.blocks.since(self.tournament.id, len(self._stored)):
                    self._stored = self._stored + opened
                    # They may be a new schedule, which only the document tells.
                    self.latest()
                if first_block == self.corrected.first_block:
                    break
            if first_block != self._first_block or known < len(self._stored):
                is_same_draw = first_block == self._first_block
                self._blocks = self._stored[first_block:]
                blocks = self._in_order + self._stored[known:] if is_same_draw else self._blocks
                self._in_order = sorted((block for block in blocks if block.count), key=_first)
                self._first_block = first_block
            return self._blocks

    def opened_games(self) -> int:
        return sum(block.count for block in self.blocks())

    def game(self, number: int, take: int = 0) -> ScheduledGame | None:
        if (block := self._block_of(number, take)) is None:
            # It may have started, or been corrected, since its document was read.
            self.latest()
            self.blocks()
            block = self._block_of(number, take)
        return block.game(number) if block else None

    def _block_of(self, number: int, take: int) -> Block | None:
        if take or self.event.edition:
            corrected = self.corrected
            if corrected.first_block != self._first_block:
                return None
            if correction := corrected.replaced_by(number, take):
                earlier = reversed(self._stored[: correction.blocks])
                found = (block for block in earlier if block.first <= number < block.stop)
                return next(found, None) if correction.blocks <= len(self._stored) else None
            if take != corrected.take_of(number):
                return None
        blocks = self._in_order
        index = bisect_right(blocks, number, key=_first) - 1
        return blocks[index] if index >= 0 and number < blocks[index].stop else None

    def is_visible_to(self, caller: Caller) -> bool:
        tournament = self.tournament
        if not tournament.entrants_only or caller.manages(tournament.contest):
            return True
        if caller.acts_as(tournament.organizer):
            return True
        if tournament.experiment:
            return False
        if tournament.contest:
            return takes_part(caller, tournament.contest)
        owners = {entry.owner for entry in tournament.entries}
        owners.update(entrant.version.owner for entrant in tournament.entrants if entrant.version)
        owners.update(each.bot.partition("/")[0] for each in tournament.left_out)
        return any(map(caller.acts_as, owners))

    is_listed_for = is_visible_to

    def is_open_to(self, caller: Caller) -> bool:
        """Whether the caller could enter a bot now, and so may know of it even if it is private."""
        tournament = self.tournament
        if tournament.state is EventState.CREATED:
            has_room = not tournament.closed_ms
        else:
            has_room = tournament.plan.is_ladder and not tournament.state.is_over
        is_in_time = not 0 < tournament.deadline_ms <= self._store.now_ms()
        is_open = tournament.open_entry and not tournament.contest
        return is_open and has_room and is_in_time and caller.role in PEOPLE


class _LadderSchedule(Schedule):
    """A ladder's blocks never stop coming, so it keeps only the few that it has lately used."""

    def blocks(self) -> list[Block]:
        """Only the last, which is all that its next games depend on."""
        return self._store.blocks.since(self.tournament.id, -1)

    def opened_games(self) -> int:
        """Those that will have a result."""
        dropped = self._store.matches.dropped(self.tournament.id)
        return sum(last.stop for last in self.blocks()) - dropped

    def game(self, number: int, take: int = 0) -> ScheduledGame | None:
        if take and not self._has_take(number, take):
            return None
        block = next((each for each in self._blocks if each.first <= number < each.stop), None)
        if block is None:
            if (block := self._store.blocks.holding(self.tournament.id, number)) is None:
                return None
            self._blocks = [block, *self._blocks[: _LADDER_BLOCKS - 1]]
        game = block.game(number)
        if max(game.seats) >= len(self.tournament.entrants):
            self.latest()
        return game

    def _has_take(self, number: int, take: int) -> bool:
        if take > self.tournament.edition:
            self.latest()
        corrected = self.corrected
        return take == corrected.take_of(number) or bool(corrected.replaced_by(number, take))


def _first(block: Block) -> int:
    return block.first


AnySchedule = Schedule | FriendlySchedule


class Schedules:
    def __init__(self, store: Store) -> None:
        self.rulesets = Rulesets(store)
        self._store = store
        self._known: LruCache[str, AnySchedule] = LruCache(store.connection, 2048)

    def of_event(self, event_id: str) -> AnySchedule | None:
        """With its document up to date."""
        if known := self._known.get(event_id):
            known.latest()
            if not known.is_outdated:
                return None if known.is_gone else known
        match self._store.tournaments.event(event_id):
            case Tournament() as event:
                kind = _LadderSchedule if event.plan.is_ladder else Schedule
                return self._known.put(event_id, kind(self._store, self.rulesets, event))
            case Friendly() as friendly:
                return self._known.put(
                    event_id, FriendlySchedule(self._store, self.rulesets, friendly)
                )
        return None

    def get(self, tournament_id: str) -> Schedule | None:
        schedule = self.of_event(tournament_id)
        return schedule if isinstance(schedule, Schedule) else None

    def give_up(self, event_id: str, error: str) -> None:
        """Pause a tournament or a friendly whose match can't be played, and show why."""
        if self.get(event_id):
            self._store.tournaments.change(event_id, lambda t: t.pause_for(error))
        else:
            self._store.friendlies.give_up(event_id, error)

    def named(self, id_or_name: str, caller: Caller | None, *, or_open: bool = False) -> Schedule:
        """One that the caller may see, or with `or_open` may enter. With no caller, any."""
        schedule = self.get(id_or_name) or self.get(
            self._store.tournaments.id_named(id_or_name) or ""
        )
        if schedule and (not caller or schedule.is_visible_to(caller)):
            return schedule
        if schedule and caller and or_open and schedule.is_open_to(caller):
            return schedule
        raise NotFound("tournament", id_or_name, " `turnhall tournament list` shows them.")
