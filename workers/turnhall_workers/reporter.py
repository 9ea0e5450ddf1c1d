"""Sends a run's moves to the referee, while the bots play on."""

import math
import queue
import threading
from collections.abc import Sequence
from functools import partial
from time import monotonic
from typing import Any

from turnhall.client import HallClient
from turnhall.errors import TurnhallError, Unreachable
from turnhall.runtime.limits import KB, MB, limit
from turnhall.v1 import referee_pb2
from turnhall_workers.lease import CalledOff
from turnhall_workers.play import MatchEnd, TimedMove

# The least time between requests, each of which costs the machine a millisecond or two whatever it
# holds. There is none for a match that is paced or watched: its moves go at the next tick.
_SEND_EVERY_S = 0.5
# For the logs, remarks and forfeits' details in one request. The referee's limit is 8 MB.
_MAX_TEXT_SIZE = MB
# A request can go past that by one match's logs.
_MAX_LOGS_SIZE = 4 * MB
# More than the referee keeps. It can quote a build's whole output.
_MAX_DETAIL_CHARACTERS = 64 * KB
# Keepalive finds a referee that is gone. This is for one that is there, but stuck.
_REPLY_TIMEOUT_S = 60.0
_MATCH_TAKEN_AWAY = ("LEASE_LOST", "CANCELLED", "GAME_OVER")


class Overruled(TurnhallError):
    """The referee and this worker disagree about a match."""


class MovesLost(CalledOff):
    """The referee took none of the last moves, so somebody may have to play them again."""


class Reporter:
    """One request is under way at a time, so the worker is never far ahead of what is stored."""

    def __init__(self, client: HallClient, lease: str, *, is_paced: bool, worker: str = "") -> None:
        self.moves: list[TimedMove] = []
        """The present match's moves that are not yet in a batch."""
        self._new_request = partial(referee_pb2.SubmitMovesRequest, lease=lease, worker=worker)
        self._outbox: queue.SimpleQueue[referee_pb2.SubmitMovesRequest | None] = queue.SimpleQueue()
        self._replies: Any = client.referee.SubmitMoves(iter(self._outbox.get, None))
        self._request = self._new_request()
        self._text_size = 0
        self._is_paced = is_paced
        self._is_watched = False
        self._send_due = monotonic()
        self._awaits_reply = False
        self._has_lost_moves = False
        self._match_id = ""
        self._reported = 0
        self._has_reported_match = True
        self._give_up_at = math.inf
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="reporter", daemon=True).start()

    def begin(self, match_id: str, stored_moves: int) -> None:
        self._match_id, self._reported, self._has_reported_match = (
            match_id,
            stored_moves,
            stored_moves > 0,
        )

    def tick(self) -> None:
        """A match that takes a while is reported before its first move, so it can be watched."""
        if monotonic() >= self._send_due:
            if self.moves or not self._has_reported_match:
                self._add_batch()
            self._send()

    def end(self, end: MatchEnd) -> None:
        logs = self._send_heads(end.logs)
        batch, outcome = self._add_batch(), end.state.outcome
        batch.claim.finished = outcome is not None
        batch.claim.scores.extend(end.state.scores if outcome is None else outcome.scores)
        self._add_logs(batch, logs)
        if monotonic() >= self._send_due or self._text_size > _MAX_TEXT_SIZE:
            self._send()

    def abandon(self, logs: Sequence[bytes]) -> None:
        """Keep the logs of a match that stops short, for `flush` to send."""
        if any(logs):
            logs = self._send_heads(logs)
            self._add_logs(self._add_batch(), logs)

    def flush(self) -> None:
        """Return once the referee has stored all that was played."""
        if self._has_lost_moves:
            return
        if self.moves:
            self._add_batch()
        self._send()
        self._await_reply()

    def close(self) -> None:
        self._closed.set()
        self._outbox.put(None)
        self._replies.cancel()

    def _add_batch(self) -> referee_pb2.MoveBatch:
        moves = self.moves
        batch = self._request.batches.add(
            match_id=self._match_id,
            after_move=self._reported,
            seats=[played.seat for played in moves],
            moves=[played.move for played in moves],
            times_ms=[played.time_ms for played in moves],
        )
        for index, played in enumerate(moves):
            if played.cpu_ms and not batch.cpu_ms:
                batch.cpu_ms.extend([each.cpu_ms for each in moves])
            if played.remark or played.forfeit:
                detail = played.detail[:_MAX_DETAIL_CHARACTERS]
                batch.notes.add(
                    index=index, remark=played.remark, forfeit=played.forfeit, detail=detail
                )
                self._text_size += len(played.remark) + len(detail)
        self._reported += len(moves)
        self._has_reported_match = True
        moves.clear()
        return batch

    def _send_heads(self, logs: Sequence[bytes]) -> Sequence[bytes]:
        """Send ahead, with no moves, what one request couldn't hold. Return the rest."""
        if sum(map(len, logs)) <= _MAX_LOGS_SIZE:
            return logs
        logs, size = (
            [text[-limit("bot_log_kb") * KB :] for text in logs],
            _MAX_LOGS_SIZE // len(logs),
        )
        while sum(map(len, logs)) > _MAX_LOGS_SIZE:
            batch = self._request.batches.add(match_id=self._match_id, after_move=self._reported)
            self._add_logs(batch, [text[:size] for text in logs])
            self._send()
            logs = [text[size:] for text in logs]
        return logs

    def _add_logs(self, batch: referee_pb2.MoveBatch, logs: Sequence[bytes]) -> None:
        for seat, text in enumerate(logs):
            if text:
                batch.logs.add(seat=seat, text=text)
                self._text_size += len(text)

    def _send(self) -> None:
        if self._request.batches:
            self._await_reply()
            self._outbox.put(self._request)
            self._request = self._new_request()
            self._text_size, self._awaits_reply = 0, True
            is_urgent = self._is_paced or self._is_watched
            self._send_due = monotonic() + (0 if is_urgent else _SEND_EVERY_S)

    def _await_reply(self) -> None:
        if not self._awaits_reply:
            return
        self._awaits_reply = False
        self._give_up_at = monotonic() + _REPLY_TIMEOUT_S
        try:
            self._check(next(self._replies, None))
        except BaseException:
            # Whatever was played since rests on moves that were not stored.
            self._has_lost_moves = True
            raise
        finally:
            self._give_up_at = math.inf

    def _watch(self) -> None:
        while not self._closed.wait(_REPLY_TIMEOUT_S / 10):
            if monotonic() > self._give_up_at:
                self._replies.cancel()

    def _check(self, reply: referee_pb2.SubmitMovesResponse | None) -> None:
        if reply is None:
            raise Unreachable("the referee closed the stream.")
        self._is_watched = reply.watched
        for verdict in reply.verdicts:
            if verdict.HasField("refusal"):
                refusal = verdict.refusal
                if refusal.reason in _MATCH_TAKEN_AWAY:
                    raise MovesLost
                raise Overruled(
                    f"the referee refused moves of {verdict.match_id} "
                    f"({refusal.reason}): {refusal.message}"
                )
