"""Keeps a remote bot's matches going: a thread and a process for each slot.

A slot polls for the turns of its own match. One slot at a time, the seeker, also asks for a new
match, so no two take the same one. A slot whose opponent keeps it waiting may become the seeker
and change matches, or two remote bots could each wait in a match that the other has not taken.
"""

import queue
import random
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Protocol, TypeVar

import msgspec

from turnhall.cli.bot.connect.player import RemotePlayer
from turnhall.cli.bot.connect.program import NoSandbox, OwnBot
from turnhall.client import HallClient, Refused
from turnhall.client.transfers import fetch_ruleset
from turnhall.errors import Unreachable
from turnhall.gamekit import Json, Ruleset
from turnhall.v1 import bots_pb2, records_pb2
from turnhall.v1 import referee_pb2 as pb
from turnhall_workers.play import BotPool, Forfeit, RunnerStalled
from turnhall_workers.sandbox import Limits

_FREE_WAIT_MS = 10_000
# Random, so that two bots which wait for each other don't both change matches at once, for ever.
_HELD_WAIT_MS = (300, 900)
_ANSWER_DEADLINE_S = 10.0
_RETRY_PAUSE_S = 0.25
_STOP_TIMEOUT_S = 2.0

Reply = TypeVar("Reply")


class Reporter(Protocol):
    def lost(self, problem: str) -> None: ...
    def back(self) -> None: ...
    def logged(self, match: str, log: bytes) -> None: ...
    def forfeited(self, match: str, ruling: records_pb2.Ruling, detail: str) -> None: ...
    def ended(self, match: str, seat: int, end: Json | None) -> None: ...


class _Stopped(Exception):
    pass


class Slots:
    """Call `open`, `play` and always `close`, from the main thread."""

    def __init__(self, client: HallClient, bot: OwnBot, limits: Limits, reporter: Reporter) -> None:
        self._client = client
        self._referee = client.referee
        self._bot = bot
        self._limits = limits
        self._reporter = reporter
        self._ruleset = lru_cache(maxsize=8)(self._fetch_ruleset)
        self._threads: list[threading.Thread] = []
        self._matches: list[str] = []
        """The match in each slot, or ""."""
        self._seeker = threading.Lock()
        self._events: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        """None as each slot gets ready, and the failure of any."""
        self._registration = bots_pb2.RegisterRemoteBotResponse()
        self._registered = threading.Event()
        self._stopping = threading.Event()

    def open(self, count: int) -> None:
        """Start the processes, one after another."""
        for slot in range(count):
            self._matches.append("")
            self._threads.append(threading.Thread(target=self._run, args=(slot,), daemon=True))
            self._threads[-1].start()
            self._await_event()

    def play(self, registration: bots_pb2.RegisterRemoteBotResponse) -> None:
        """Ends only by raising: Ctrl-C, or the hall's refusal."""
        self._registration = registration
        self._registered.set()
        self._await_event()

    def close(self) -> None:
        self._stopping.set()
        self._registered.set()
        # This ends the polls that are under way.
        self._client.close()
        deadline = time.monotonic() + _STOP_TIMEOUT_S
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _await_event(self) -> None:
        if failure := self._events.get():
            raise failure

    def _raise_if_stopped(self) -> None:
        if self._stopping.is_set():
            raise _Stopped

    def _run(self, slot: int) -> None:
        try:
            with BotPool(NoSandbox()) as pool:
                program, on_log = self._bot.program, self._reporter.logged
                player = RemotePlayer(pool, program, self._limits, self._raise_if_stopped, on_log)
                try:
                    player.warm_up(self._bot.manifest.rulesets)
                    self._events.put(None)
                    self._registered.wait()
                    self._keep_playing(slot, player)
                finally:
                    player.leave()
        except Exception as failure:
            self._events.put(failure)

    def _keep_playing(self, slot: int, player: RemotePlayer) -> None:
        is_kept_waiting = False
        while True:
            turns = self._next_turns(slot, is_kept_waiting)
            is_kept_waiting = not turns
            for turn in turns:
                if turn.ended:
                    player.leave(turn)
                    seat = msgspec.json.decode(turn.start_line)["start"]["seat"]
                    end = msgspec.json.decode(turn.line)["end"] if turn.line else None
                    self._reporter.ended(turn.match_id, seat, end)
                else:
                    self._answer(turn, player)

    def _next_turns(self, slot: int, is_kept_waiting: bool) -> list[pb.RemoteTurn]:
        is_free = not self._matches[slot]
        may_seek = is_free or (is_kept_waiting and all(self._matches))
        seeks = may_seek and self._seeker.acquire(blocking=is_free)
        try:
            turns = self._with_retries(lambda: self._poll(slot, seeks))
            for turn in turns:
                self._matches[slot] = "" if turn.ended else turn.match_id
            return turns
        finally:
            if seeks:
                self._seeker.release()

    def _poll(self, slot: int, seeks: bool) -> list[pb.RemoteTurn]:
        own = self._matches[slot]
        request = pb.TakeTurnsRequest(
            bot=self._registration.version.reference,
            connection=self._registration.connection,
            held=[pb.HeldMatch(match_id=m, thinking=m != own) for m in self._matches if m],
            room=int(seeks),
            wait_ms=random.randint(*_HELD_WAIT_MS) if own else _FREE_WAIT_MS,
        )
        try:
            deadline_s = request.wait_ms / 1000 + _ANSWER_DEADLINE_S
            return list(self._referee.TakeTurns(request, timeout=deadline_s).turns)
        except Refused as refusal:
            if not (own and refusal.reason == "NOT_FOUND"):
                raise
            # The hall was restored from a backup that is older than this match.
            self._matches[slot] = ""
            return []

    def _answer(self, turn: pb.RemoteTurn, player: RemotePlayer) -> None:
        ruleset = self._with_retries(lambda: self._ruleset(turn.ruleset.SerializeToString()))
        request = pb.AnswerTurnRequest(match_id=turn.match_id, after_move=turn.after_move)
        detail = ""
        try:
            request.line, request.time_ms = player.answer(turn, ruleset)
        except RunnerStalled:
            # Not the bot's fault. The hall sends the turn again.
            return
        except Forfeit as fault:
            request.forfeit, request.time_ms, detail = fault.cause, fault.time_ms, fault.detail
            # A stack trace quotes the code, which is to stay on this machine.
            request.detail = detail.partition(" Its log ends:")[0]
        reply = self._with_retries(
            lambda: self._referee.AnswerTurn(request, timeout=_ANSWER_DEADLINE_S)
        )
        if reply.ruling.forfeit:
            self._reporter.forfeited(turn.match_id, reply.ruling, detail or reply.detail)

    def _fetch_ruleset(self, message: bytes) -> Ruleset:
        return fetch_ruleset(self._client, records_pb2.Ruleset.FromString(message))

    def _with_retries(self, call: Callable[[], Reply]) -> Reply:
        """Repeating is safe: a turn is sent until it is answered, and an answer counts once."""
        while True:
            self._raise_if_stopped()
            try:
                reply = call()
            except Unreachable as error:
                self._raise_if_stopped()
                self._reporter.lost(str(error))
                self._stopping.wait(_RETRY_PAUSE_S)
            else:
                self._reporter.back()
                return reply
