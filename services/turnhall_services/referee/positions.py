"""A match as far as it has been played, and the cache that spares reads and writes a replay."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from turnhall.gamekit import Ruling, State
from turnhall.matches.replay import Replay
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.store import Store
from turnhall_services.store.documents import MoveLog, joined
from turnhall_services.store.ids import MatchId
from turnhall_services.store.lru import LruCache
from turnhall_services.store.matches import StoredMatch

_RECENT_STATES = 4


class MatchPosition(NamedTuple):
    fixture: Fixture
    state: State
    log: MoveLog
    rulings: list[Ruling]
    holdings: list[tuple[str, ...]]
    """What the seats held at the start, and after each move."""
    banks_ms: list[int]
    since_ms: int = 0
    """When the seat to move got its turn; 0 if nothing is stored yet, or the match is over."""
    recent: Sequence[State] = ()
    """The last states, ending with `state`: what a watcher has not yet been shown, as a rule."""

    @classmethod
    def first(cls, fixture: Fixture) -> Self:
        state = fixture.start()
        banks_ms = [fixture.clock(seat).bank_ms for seat in range(len(fixture.entrants))]
        return cls(fixture, state, MoveLog(), [], [state.holdings()], banks_ms)

    def after(self, added: MoveLog, now_ms: int) -> "MatchPosition":
        """Rule on more moves, or raise `Refusal`. The log takes them in canonical notation."""
        played = Replay(self.state).play(zip(added.seats, added.moves, strict=True))
        log = joined((self.log, added))
        log.moves[self.move_count :] = [ruling.move for ruling in played.rulings]
        banks_ms = self.banks_ms.copy()
        clocks = [self.fixture.clock(seat) for seat in range(len(banks_ms))]
        if any(clock.bank_ms for clock in clocks):
            for seat, time_ms in zip(added.seats, added.times_ms, strict=True):
                banks_ms[seat] = clocks[seat].bank_after(banks_ms[seat], time_ms)
        return MatchPosition(
            self.fixture,
            played.state,
            log,
            self.rulings + played.rulings,
            self.holdings + [state.holdings() for state in played.states[1:]],
            banks_ms,
            0 if played.state.outcome else now_ms,
            # Most games come whole, and their states would only burden the garbage collector.
            () if played.state.outcome else (*self.recent[:-1], *played.states)[-_RECENT_STATES:],
        )

    def states_from(self, move_count: int) -> Sequence[State]:
        """The state after so many moves, and each later one."""
        if (wanted := self.move_count - move_count + 1) <= len(self.recent):
            return self.recent[-wanted:]
        moves = zip(self.log.seats, self.log.moves, strict=True)
        return Replay(self.fixture.start()).play(moves).states[move_count:]

    @property
    def move_count(self) -> int:
        return len(self.log.moves)

    @property
    def is_begun(self) -> bool:
        return bool(self.since_ms or self.state.outcome)

    def allowance_ms(self) -> int:
        """The most that the seat to move may take."""
        seat = self.state.to_move
        return self.fixture.clock(seat).allowance_ms(self.banks_ms[seat])


class Positions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: LruCache[MatchId, MatchPosition] = LruCache(store.connection, 2048)

    def guess(self, match_id: MatchId) -> MatchPosition | None:
        """With no read, so another referee may have moved on from it."""
        return self._known.get(match_id)

    def read(self, fixture: Fixture) -> MatchPosition:
        """Up to date. Only the moves that are new to this referee are ruled on again."""
        known = self._known.get(fixture.id)
        cached = known and StoredMatch(known.log, known.since_ms)
        stored = self._store.matches.load(fixture.id, cached)
        if stored is None:
            [log] = self._store.matches.records(fixture.event, [fixture.id])
            stored = StoredMatch(log) if log else None
        if stored is None:
            self._known.forget(fixture.id)
            return MatchPosition.first(fixture)
        if known and stored is cached:
            return known._replace(fixture=fixture)
        log, since_ms = stored
        # A Redis that has restarted may have lost the last moves.
        if not known or log.moves[: known.move_count] != known.log.moves:
            known = MatchPosition.first(fixture)
        new = slice(known.move_count, None)
        position = known.after(MoveLog(log.seats[new], log.moves[new], log.times_ms[new]), since_ms)
        return self._known.put(fixture.id, position._replace(fixture=fixture, log=log))

    def keep(self, position: MatchPosition) -> None:
        """Most games are stored whole and never looked at, and would only push others out."""
        if position.state.outcome is None or self._known.get(position.fixture.id):
            self._known.put(position.fixture.id, position)
