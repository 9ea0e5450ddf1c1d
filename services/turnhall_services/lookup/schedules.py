"""From a match's id to all that is fixed about it: its rules, its players and its deal."""

import hashlib
import hmac
import threading
from bisect import bisect_right
from functools import cached_property

from turnhall.gamekit import Deal, Ruleset, State
from turnhall.games.registry import game_named
from turnhall.tournaments.schedule import Block, ScheduledGame
from turnhall_services.lookup.rulesets import Rulesets
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotFound
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, Tournament
from turnhall_services.store.ids import MatchId
from turnhall_services.store.lru import LruCache


def derive(secret: str, purpose: str) -> bytes:
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


class Schedule:
    """One tournament, with the blocks opened so far."""

    def __init__(self, store: Store, rulesets: Rulesets, tournament: Tournament) -> None:
        self.tournament = tournament
        self._store = store
        self._rulesets = rulesets
        self._blocks: list[Block] = []
        self._in_order: list[Block] = []
        self._lock = threading.Lock()

    @cached_property
    def ruleset(self) -> Ruleset:
        return self._rulesets.thaw(self.tournament.ruleset)

    def latest(self) -> Tournament:
        """The document, brought up to date at the cost of one small read."""
        if self._store.tournaments.revision(self.tournament.id) != self.tournament.revision:
            self.tournament = self._store.tournaments.get(self.tournament.id) or self.tournament
        return self.tournament

    def blocks(self) -> list[Block]:
        """In opening order, brought up to date."""
        with self._lock:
            if opened := self._store.tournaments.blocks(self.tournament.id, len(self._blocks)):
                self._blocks = self._blocks + opened
                self._in_order = sorted(self._in_order + opened, key=_first)
            return self._blocks

    def game(self, number: int) -> ScheduledGame | None:
        if self.tournament.plan is None:
            seats = tuple(range(len(self.tournament.entrants)))
            return None if number else ScheduledGame(0, 0, 1, 0, 0, 0, 1, seats)
        if (block := self._block_of(number)) is None:
            self.blocks()
            # A ladder's new block may seat a new entrant.
            self.latest()
            block = self._block_of(number)
        return block.game(number) if block else None

    def _block_of(self, number: int) -> Block | None:
        blocks = self._in_order
        index = bisect_right(blocks, number, key=_first) - 1
        return blocks[index] if index >= 0 and number < _stop(blocks[index]) else None

    def fixture(self, match_id: MatchId) -> "Fixture":
        if (game := self.game(match_id.number)) is None:
            raise NotFound("match", str(match_id))
        return Fixture(self, match_id, game)

    def is_visible_to(self, caller: Caller) -> bool:
        tournament = self.tournament
        if not tournament.entrants_only or caller.is_staff or caller.name == tournament.organizer:
            return True
        owners = {entry.owner for entry in tournament.entries}
        owners.update(entrant.version.owner for entrant in tournament.entrants if entrant.version)
        return caller.name in owners


def _first(block: Block) -> int:
    return block.first


def _stop(block: Block) -> int:
    return block.first + block.count


class Fixture:
    """One match, as the schedule and the tournament's seed fix it."""

    def __init__(self, schedule: Schedule, match_id: MatchId, game: ScheduledGame) -> None:
        self.schedule = schedule
        self.id = match_id
        self.game = game
        self.ruleset = ruleset = schedule.ruleset
        seed, everyone = schedule.tournament.seed, schedule.tournament.entrants
        # Only a process of our own can be kept from remembering the deal's other game.
        self._shares_deal = not game_named(ruleset.game).has_chance or all(
            (version := everyone[entrant].version) and not version.remote for entrant in game.seats
        )
        self.key = derive(seed, f"deal {game.deal}" if self._shares_deal else f"game {game.number}")
        order = ruleset.seating(len(game.seats), self.key)
        self.entrants = tuple(game.seats[listed] for listed in order)
        if match_id.replay:
            self._shares_deal = False
            self.key = derive(seed, f"game {match_id.game}")
            self.entrants = self.entrants[:: -1 if match_id.replay % 2 else 1]

    @property
    def tournament(self) -> Tournament:
        return self.schedule.tournament

    @property
    def name(self) -> str:
        """For the bots. It leaves out the tournament's id, which a repeated run doesn't share."""
        return f"m{self.id.game}"

    @property
    def key_hash(self) -> str:
        return (
            hashlib.sha256(self.key).hexdigest() if game_named(self.ruleset.game).has_chance else ""
        )

    def player(self, seat: int) -> Entrant:
        return self.schedule.tournament.entrants[self.entrants[seat]]

    def start(self) -> State:
        return self.ruleset.start(len(self.entrants), Deal(key=self.key))

    @cached_property
    def opening(self) -> list[str]:
        return self.ruleset.opening(self.tournament.openings, self.key)

    def turn_seeds(self) -> list[bytes]:
        seed = derive(self.tournament.seed, f"turns {self.id.game}")
        return [seed + bytes([seat]) for seat in range(len(self.entrants))]

    def seat_token(self, seat: int) -> str:
        """Only a person has one."""
        if self.player(seat).version:
            return ""
        return derive(self.tournament.seat_secret, f"seat {self.id.game} {seat}").hex()[:40]

    @cached_property
    def _seat_tokens(self) -> list[bytes]:
        return [self.seat_token(seat).encode() for seat in range(len(self.entrants))]

    def seat_of(self, token: str) -> int | None:
        for seat, expected in enumerate(self._seat_tokens):
            if expected and hmac.compare_digest(token.encode(), expected):
                return seat
        return None

    def is_deal_over(self, store: Store, *, is_finished: bool) -> bool:
        """Whether no game on this deal is left, so that all about it may be shown."""
        if not game_named(self.ruleset.game).has_chance or self.tournament.is_over:
            return True
        if not (is_finished and self._shares_deal) or self.game.deal_size == 1:
            return is_finished
        legs = range(self.game.deal, self.game.deal + self.game.deal_size)
        return store.matches.are_counted(self.id.tournament, legs)


class Schedules:
    def __init__(self, store: Store) -> None:
        self.rulesets = Rulesets(store)
        self._store = store
        self._known: LruCache[str, Schedule] = LruCache(store.connection, 512)

    def get(self, tournament_id: str) -> Schedule | None:
        """With its document up to date."""
        if known := self._known.get(tournament_id):
            known.latest()
            return known
        if (tournament := self._store.tournaments.get(tournament_id)) is None:
            return None
        return self._known.put(tournament_id, Schedule(self._store, self.rulesets, tournament))

    def named(self, id_or_name: str, caller: Caller | None) -> Schedule:
        """A tournament that the caller may see. With no caller, any."""
        schedule = self.get(id_or_name) or self.get(
            self._store.tournaments.id_named(id_or_name) or ""
        )
        if schedule and schedule.tournament.plan and (not caller or schedule.is_visible_to(caller)):
            return schedule
        raise NotFound("tournament", id_or_name, " `turnhall tournament list` shows them.")

    def fixture(self, text: str, caller: Caller | None = None) -> Fixture:
        match_id = MatchId.parse(text)
        schedule = self.get(match_id.tournament) if match_id else None
        if match_id and schedule and (not caller or schedule.is_visible_to(caller)):
            return schedule.fixture(match_id)
        raise NotFound("match", text)
