"""From a match's id to all that is fixed about it: its rules, its players and its deal."""

import hmac
from functools import cached_property

from msgspec.structs import replace

from turnhall.gamekit import Deal, State
from turnhall.matches.deals import derive, fingerprint, is_guarded, key_text, seated
from turnhall.matches.record import Record, RecordedMove, record_of
from turnhall.matches.replay import Replay
from turnhall_services.lookup.schedules import AnySchedule, Schedules
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotFound, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, Event, Friendly, MoveLog
from turnhall_services.store.ids import MatchId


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
        purpose = (
            f"deal {game.deal}" if self._shares_deal else f"game {named._replace(rematch=0).game}"
        )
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
        return self.ruleset.start(len(self.entrants), Deal(key=self.key))

    @cached_property
    def opening(self) -> list[str]:
        length = self.event.openings
        return self.ruleset.opening(length, self.key, len(self.entrants)) if length else []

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
        legs = range(self.game.deal, self.game.deal + self.game.deal_size)
        return store.matches.are_counted(self.id.tournament, legs)

    def open_log(self, store: Store, refusal: str) -> MoveLog:
        """A finished match's log, once its deal is over. `refusal` says what waits until then."""
        [log] = store.matches.records(self.event, [self.id])
        if log is None:
            raise NotFound("finished match", str(self.id))
        if not self.is_deal_over(store, is_finished=True):
            raise WrongState(f"{refusal} until the other games on its deal are over.")
        return log

    def record(self, log: MoveLog) -> Record:
        played = Replay(self.start()).play(zip(log.seats, log.moves, strict=True))
        moves = [
            RecordedMove(ruling.seat, ruling.move, ruling.points, time_ms, cpu_ms=cpu_ms)
            for ruling, time_ms, cpu_ms in zip(
                played.rulings, log.times_ms, log.cpu_times(), strict=True
            )
        ]
        for note in log.notes:
            moves[note.index] = replace(moves[note.index], remark=note.remark, forfeit=note.forfeit)
        names = [self.player(seat).name for seat in range(len(self.entrants))]
        outcome = played.state.outcome
        assert outcome is not None
        record = record_of(
            str(self.id), self.ruleset, names, self.key, moves, outcome, self.event.name
        )
        record.replaced = self.is_replaced
        return record


def _identity(player: Entrant) -> str:
    return f"{player.entry_name}\0{player.version.lasting_id if player.version else ''}"


def find_fixture(schedules: Schedules, text: str, caller: Caller | None = None) -> Fixture:
    """A match that the caller may see. With no caller, any."""
    match_id = MatchId.parse(text)
    schedule = schedules.of_event(match_id.tournament) if match_id else None
    if match_id and schedule and (not caller or schedule.is_visible_to(caller)):
        return Fixture(schedule, match_id)
    raise NotFound("match", text)
