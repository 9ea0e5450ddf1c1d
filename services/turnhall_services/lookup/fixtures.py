"""From a match's id to all that is fixed about it: its rules, its players and its deal."""

import hmac
from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from turnhall.bots.messages import turn_seed
from turnhall.bots.params import Values, defaults, values_json, with_settings
from turnhall.gamekit import State
from turnhall.games.registry import game_named
from turnhall.house import HOUSE_PREFIX
from turnhall.matches.book import Opening
from turnhall.matches.clock import Clock
from turnhall.matches.deals import derive, fingerprint, is_guarded, key_text, seated
from turnhall.matches.record import Record, RecordedMove, RecordedSeat, record_of
from turnhall.matches.replay import Replay
from turnhall_services.lookup.schedules import AnySchedule, Schedule, Schedules
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotFound, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import HOUSE, Entrant, Event, Friendly, MoveLog
from turnhall_services.store.ids import MatchId

_FROM_THE_START = (Opening(),)


class Fixture:
    """One match, as the schedule and the seed fix it."""

    def __init__(self, schedule: AnySchedule, match_id: MatchId) -> None:
        if (game := schedule.game(match_id.number, match_id.take)) is None:
            raise NotFound("match", str(match_id))
        self.schedule = schedule
        self.id = match_id
        self.game = game
        self.ruleset = ruleset = schedule.ruleset
        seed, everyone = schedule.event.seed, schedule.event.entrants
        # Only a process of our own can be kept from remembering the deal's other game.
        self._is_repeatable = self._shares_deal = not is_guarded(ruleset) or all(
            (version := everyone[entrant].version) and not version.remote for entrant in game.seats
        )
        # For the same reason, any other bot gets a new deal in each take.
        named = match_id._replace(take=0) if match_id.take and self._is_repeatable else match_id
        deal = game.shared_with[0] if game.shared_with else game.deal
        purpose = f"deal {deal}" if self._shares_deal else f"game {named._replace(rematch=0).game}"
        book = schedule.event.book or _FROM_THE_START
        self._lap, self._place = divmod(deal // game.deal_size, len(book))
        self.start_position = book[self._place]
        self.key = derive(seed, purpose)
        self.entrants = seated(ruleset, game.seats, self.key, match_id.rematch)
        if match_id.rematch:
            self._shares_deal = False
            self.key = derive(seed, f"game {named.game}")

    @property
    def event(self) -> Event:
        return self.schedule.event

    @property
    def name(self) -> str:
        """For the bots. It leaves out the tournament's id, which a repeated run doesn't share."""
        return f"m{self.id.place}"

    @property
    def pace_ms(self) -> int:
        return self.event.pace_of(self.game.stage)

    @property
    def is_replaced(self) -> bool:
        """The jury has made its result void."""
        return self.id.take != self.schedule.corrected.take_of(self.id.number)

    @property
    def is_called_off(self) -> bool:
        """If it is unfinished, it will stay so."""
        return self.event.state.is_over or self.is_replaced

    def fingerprint(self, log: MoveLog) -> int:
        names = [_identity(self.player(seat)) for seat in range(len(self.entrants))]
        # A cancelled match is no evidence, so a later game with its moves is no repeat of it.
        key = str(self.id) if log.is_cancelled else key_text(self.ruleset, self.key)
        return fingerprint(names, log.moves, key)

    def player(self, seat: int) -> Entrant:
        return self.schedule.event.entrants[self.entrants[seat]]

    def start(self) -> State:
        return self.ruleset.start(len(self.entrants), self.start_position.deal(self.key))

    @cached_property
    def opening(self) -> list[str]:
        """The moves that the referee makes."""
        if length := self.event.openings:
            return self.ruleset.opening(length, self.key, len(self.entrants))
        return list(self.start_position.moves)

    @property
    def process_group(self) -> str:
        """Besides the games of one deal, those of different groups can have the same secrets."""
        if not is_guarded(self.ruleset):
            return ""
        pairing = self.game.pairing if self.game.shared_with else ""
        if not self.event.book:
            return str(pairing)
        return f"{pairing}.{self._lap}.{self.schedule.book_repeats[self._place]}"

    def clock(self, seat: int) -> Clock:
        return self.player(seat).clock or self.event.clock

    def values(self, seat: int) -> Values:
        """The parameters that are set for this game, over the bot's defaults."""
        version, schedule = self.player(seat).version, self.schedule
        own = version.values if version else {}
        if self.game.theta and isinstance(schedule, Schedule):
            pair = self.game.deal // 2
            return own | schedule.spsa.values(self.game.theta, pair, self.entrants[seat])
        return own

    def params(self, seat: int) -> Values:
        version = self.player(seat).version
        return defaults(version.params) | self.values(seat) if version else {}

    def turn_seeds(self) -> list[bytes]:
        seed = derive(self.event.seed, f"turns {self.id.place}")
        return [seed + bytes([seat]) for seat in range(len(self.entrants))]

    def is_on_clock(self, seat: int) -> bool:
        is_bot = self.player(seat).version is not None
        return is_bot or (isinstance(self.event, Friendly) and self.event.people_on_clock)

    def seat_token(self, seat: int) -> str:
        """Only a person has one."""
        if self.player(seat).version or not isinstance(self.event, Friendly):
            return ""
        return derive(self.event.seat_secret, f"seat {self.id.game} {seat}").hex()[:40]

    @cached_property
    def _seat_tokens(self) -> list[bytes]:
        return [self.seat_token(seat).encode() for seat in range(len(self.entrants))]

    def seat_of(self, token: str) -> int | None:
        for seat, expected in enumerate(self._seat_tokens):
            if expected and hmac.compare_digest(token.encode(), expected):
                return seat
        return None

    def is_deal_over(self, store: Store, *, is_finished: bool) -> bool:
        """The one gate for keys, racks, remarks and logs: no game on this deal may be left."""
        if not is_guarded(self.ruleset) or self.event.state.is_over:
            return True
        if is_finished and self._is_repeatable and self.is_replaced and not self._shares_deal:
            # A rematch, whose deal the new take may come to.
            return store.matches.are_counted(self.id.tournament, [self.id.number])
        if not (is_finished and self._shares_deal) or self.game.deal_size == 1:
            return is_finished
        firsts = self.game.shared_with or [self.game.deal]
        legs = [first + leg for first in firsts for leg in range(self.game.deal_size)]
        return store.matches.are_counted(self.id.tournament, legs)

    def open_log(self, store: Store, refusal: str) -> MoveLog:
        """A finished match's log, once its deal is over. `refusal` says what waits until then."""
        [log] = store.matches.records(self.event, [self.id])
        if log is None:
            raise NotFound("finished match", str(self.id))
        if not self.is_deal_over(store, is_finished=True):
            raise WrongState(f"{refusal} until the other games on its deal are over.")
        return log

    def record(self, log: MoveLog, may_see_source: Callable[[str], bool]) -> Record:
        """`may_see_source` is asked of each bot's owner."""
        played = Replay(self.start()).play(zip(log.seats, log.moves, strict=True))
        seats = range(len(self.entrants))
        seeds, opened = self.turn_seeds(), len(self.opening)
        is_bot = [self.player(seat).version is not None for seat in seats]
        moves = [
            RecordedMove(
                ruling.seat,
                ruling.move,
                ruling.points,
                time_ms,
                cpu_ms=cpu_ms,
                seed=turn_seed(seeds[ruling.seat], at)
                if at >= opened and is_bot[ruling.seat]
                else 0,
                opening=at < opened and ruling.move == self.opening[at],
            )
            for at, (ruling, time_ms, cpu_ms) in enumerate(
                zip(played.rulings, log.times_ms, log.cpu_times(), strict=True)
            )
        ]
        for note in log.notes:
            moves[note.index] = replace(moves[note.index], remark=note.remark, forfeit=note.forfeit)
        outcome = played.state.outcome
        assert outcome is not None
        return record_of(
            str(self.id),
            self.ruleset,
            [self.player(seat).name for seat in seats],
            self.key,
            moves,
            outcome,
            tournament=self.event.name,
            tournament_id="" if isinstance(self.event, Friendly) else self.event.id,
            name=self.name,
            seats=[self._recorded_seat(seat, may_see_source) for seat in seats],
            draws=self.start_position.draws,
            replaced=self.is_replaced,
        )

    def _recorded_seat(self, seat: int, may_see_source: Callable[[str], bool]) -> RecordedSeat:
        if (version := self.player(seat).version) is None:
            return RecordedSeat(clock=self.clock(seat) if self.is_on_clock(seat) else Clock())
        placements = version.placements if version.has_manifest or version.remote else None
        if version.owner == HOUSE:
            name = version.name.removeprefix(HOUSE_PREFIX)
            placements = game_named(self.ruleset.game).hints_for(name)
        is_withheld = bool(version.params) and not may_see_source(version.owner)
        return RecordedSeat(
            bot=version.reference,
            owner=version.owner,
            version=version.number,
            clock=self.clock(seat),
            params_json=values_json(self.values(seat) if is_withheld else self.params(seat)),
            defaults_withheld=is_withheld,
            placements=placements,
            redemptions=version.redemptions,
        )


def _identity(player: Entrant) -> str:
    if (version := player.version) is None:
        return f"{player.entry_name}\0"
    return f"{player.entry_name}\0{with_settings(version.lasting_id, version.settings)}"


def find_fixture(schedules: Schedules, text: str, caller: Caller | None = None) -> Fixture:
    """A match that the caller may see. With no caller, any."""
    match_id = MatchId.parse(text)
    schedule = schedules.of_event(match_id.tournament) if match_id else None
    if match_id and schedule and (not caller or schedule.is_visible_to(caller)):
        return Fixture(schedule, match_id)
    raise NotFound("match", text)
