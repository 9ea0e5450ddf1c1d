"""Renews a lease from a thread, and tells the slot when to stop working under it."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Self

from turnhall.client import HallClient
from turnhall.errors import TurnhallError
from turnhall.v1 import work_pb2

_RENEW_S = 1.0
# A paced game gives way to other work, and a person may be waiting for that.
_RENEW_PACED_S = 0.25
_RENEW_DEADLINE_S = 2.0
# Once a game or a run has taken this long, the run's later games go back to the queue.
_SLOW_GAME_S = 1.5
_SLOW_RUN_S = 5.0


class CalledOff(Exception):
    """The work is to stop here. Nobody is at fault, and what is left goes back to the queue."""


class Lease:
    def __init__(self, client: HallClient, claim: work_pb2.ClaimWorkResponse) -> None:
        self.token = claim.lease
        self.others_wait = False
        self.must_give_way = False
        self._client = client
        self._length_s = claim.lease_ms / 1000
        self._renew_s = _RENEW_PACED_S if claim.run.pace_ms else _RENEW_S
        self._claimed_at = self._game_began_at = monotonic()
        self._is_called_off = False
        self._ended = threading.Event()
        self._lock = threading.Lock()
        self._next_number: int | None = None
        self._give_back_from: int | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._renew, name="lease", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def check(self) -> None:
        if self._is_called_off:
            raise CalledOff

    def games(self, games: Sequence[work_pb2.GameToPlay]) -> Iterator[work_pb2.GameToPlay]:
        """Each game of the run, until the rest are handed back or other work waits its turn."""
        for game in games:
            self.check()
            with self._lock:
                if self._give_back_from is not None:
                    return
                self._next_number, self._game_began_at = game.number + 1, monotonic()
            yield game
            if self.others_wait:
                return

    def _renew(self) -> None:
        renewed_at = self._claimed_at
        while not self._ended.wait(self._renew_s) and not self._is_called_off:
            now = monotonic()
            if now - self._game_began_at > _SLOW_GAME_S or now - self._claimed_at > _SLOW_RUN_S:
                with self._lock:
                    self._give_back_from = self._next_number
            request = work_pb2.RenewLeaseRequest(
                lease=self.token, give_back_from=self._give_back_from
            )
            with contextlib.suppress(TurnhallError):
                reply = self._client.work.RenewLease(request, timeout=_RENEW_DEADLINE_S)
                renewed_at = monotonic()
                self._is_called_off, self.others_wait = reply.stop, reply.others_wait
                self.must_give_way = reply.give_way
            self._is_called_off |= monotonic() - renewed_at > self._length_s
