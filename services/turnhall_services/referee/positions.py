"""A match as far as it has been played, rebuilt from its log."""

from typing import NamedTuple

from turnhall.gamekit import Ruling, State
from turnhall_services.lookup.schedules import Fixture
from turnhall_services.store import Store
from turnhall_services.store.documents import MoveLog


class Position(NamedTuple):
    fixture: Fixture
    state: State
    log: MoveLog
    since_ms: int = 0
    """When the seat to move got its turn; 0 if nothing is stored yet, or the match is over."""

    @property
    def move_count(self) -> int:
        return len(self.log.moves)

    @property
    def is_on_clock(self) -> bool:
        fixture = self.fixture
        return bool(fixture.player(self.state.to_move).version) or (
            fixture.tournament.people_on_clock
        )

    def allowance_ms(self) -> int:
        """The most that the seat to move may take."""
        clock = self.fixture.tournament.clock
        bank_ms = clock.bank_ms
        if bank_ms:
            for seat, time_ms in zip(self.log.seats, self.log.times_ms, strict=True):
                if seat == self.state.to_move:
                    bank_ms = clock.bank_after(bank_ms, time_ms)
        return clock.allowance_ms(bank_ms)


class Replay(NamedTuple):
    position: Position
    states: list[State]
    """`states[i]` is before move i."""
    rulings: list[Ruling]
    is_begun: bool


def replay(store: Store, fixture: Fixture) -> Replay:
    stored = store.matches.load(fixture.id)
    log, since_ms = stored or (None, 0)
    if log is None and fixture.tournament.is_over:
        [log] = store.matches.records(fixture.schedule.latest(), [fixture.id])
    states, rulings = [fixture.start()], []
    for seat, move in zip(log.seats, log.moves, strict=True) if log else ():
        state, ruling = states[-1].play(seat, move)
        states.append(state)
        rulings.append(ruling)
    position = Position(fixture, states[-1], log or MoveLog(), since_ms)
    return Replay(position, states, rulings, log is not None)
