"""Fans one gRPC watch out to all its viewers, as server-sent events.

A viewer has no queue, only a cursor: the last move that it was sent. When it is ready for more, it
gets one event with all that it lacks. So a stalled viewer holds no memory and delays nobody.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from typing import Any

import grpc
from google.protobuf.message import Message
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from turnhall.client.channel import channel_options, target_and_credentials, token_metadata
from turnhall.client.errors import translate
from turnhall.client.proto_json import json_bytes
from turnhall.errors import TurnhallError, Unreachable
from turnhall.v1 import records_pb2, referee_pb2, tournaments_pb2
from turnhall.v1.referee_pb2_grpc import RefereeServiceStub
from turnhall.v1.tournaments_pb2_grpc import TournamentServiceStub

# Proxies close a connection that has been silent for a minute or so.
_HEARTBEAT_S = 15
_FIRST_REPLY_S = 10
_HEARTBEAT = b":\n\n"
_END = b"event: end\ndata: {}\n\n"


class Feed(ABC):
    """The latest state of one watched thing, as one token may see it."""

    def __init__(self, address: str, watched_id: str, token: str) -> None:
        self.key = (type(self), watched_id, token)
        self.address = address
        self.viewers = 0
        self.version = 0
        self.is_complete = False
        self.is_closed = False
        self._watched_id = watched_id
        self._metadata = token_metadata(token)
        self._error: TurnhallError = Unreachable("the watch has ended.")
        self.changed = asyncio.Event()
        self._events: dict[int, tuple[int, bytes]] = {}

    @abstractmethod
    def _watch(self, channel: grpc.aio.Channel) -> AsyncIterator[Any]: ...

    @abstractmethod
    def _apply(self, reply: Any) -> None: ...

    @abstractmethod
    def _event(self, cursor: int) -> tuple[int, Message]:
        """The id and the data of the event for a viewer at `cursor`."""

    async def follow(self, channel: grpc.aio.Channel) -> None:
        """When the watch breaks, the viewers' streams end, and their reconnecting renews it."""
        heartbeat = asyncio.create_task(self._send_heartbeats())
        try:
            async for reply in self._watch(channel):
                self._apply(reply)
                self._events.clear()
                self.version += 1
                self._wake()
        except grpc.aio.AioRpcError as error:
            self._error = translate(error, self.address)
        finally:
            heartbeat.cancel()
            self.close()

    def close(self) -> None:
        self.is_closed = True
        self._wake()

    async def first_reply(self) -> None:
        if not (self.version or self.is_closed):
            try:
                # `wait_for` would begin to wait only in a new task, which can miss the reply.
                async with asyncio.timeout(_FIRST_REPLY_S):
                    await self.changed.wait()
            except TimeoutError:
                raise Unreachable("the watch did not start.") from None
        if not self.version:
            raise self._error

    def event_after(self, cursor: int) -> tuple[int, bytes]:
        """The next cursor, and the event. Viewers at the same cursor share one encoding."""
        if cursor not in self._events:
            event_id, data = self._event(cursor)
            self._events[cursor] = event_id, b"id: %d\ndata: %s\n\n" % (event_id, json_bytes(data))
        return self._events[cursor]

    def _wake(self) -> None:
        self.changed.set()
        self.changed.clear()

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_S)
            self._wake()


class MatchFeed(Feed):
    """An event is the match with the rulings after the cursor. Its id counts the moves."""

    def __init__(self, address: str, watched_id: str, token: str) -> None:
        super().__init__(address, watched_id, token)
        self._match = referee_pb2.Match()
        self._rulings: list[records_pb2.Ruling] = []

    def _watch(self, channel: grpc.aio.Channel) -> AsyncIterator[Any]:
        request = referee_pb2.WatchMatchRequest(match_id=self._watched_id)
        return aiter(RefereeServiceStub(channel).WatchMatch(request, metadata=self._metadata))

    def _apply(self, reply: referee_pb2.WatchMatchResponse) -> None:
        match = self._match = reply.match
        self._rulings[match.move_count - len(match.rulings) :] = match.rulings
        self.is_complete = match.cancelled or match.HasField("outcome")

    def _event(self, cursor: int) -> tuple[int, Message]:
        match = referee_pb2.Match()
        match.CopyFrom(self._match)
        del match.rulings[:]
        match.rulings.extend(self._rulings[cursor:])
        return match.move_count, match


class TournamentFeed(Feed):
    """An event is the tournament's whole progress, so missed events don't matter."""

    _tournament: tournaments_pb2.Tournament

    def _watch(self, channel: grpc.aio.Channel) -> AsyncIterator[Any]:
        request = tournaments_pb2.WatchTournamentRequest(tournament_id=self._watched_id)
        stub = TournamentServiceStub(channel)
        return aiter(stub.WatchTournament(request, metadata=self._metadata))

    def _apply(self, reply: tournaments_pb2.WatchTournamentResponse) -> None:
        self._tournament = reply.tournament
        self.is_complete = reply.tournament.state >= tournaments_pb2.TOURNAMENT_STATE_FINISHED

    def _event(self, cursor: int) -> tuple[int, Message]:
        return self._tournament.games, self._tournament


class Feeds:
    """The watches that this process holds. Each lasts while it has a viewer."""

    def __init__(self) -> None:
        self._open: dict[object, Feed] = {}
        self._following: dict[Feed, asyncio.Task[None]] = {}
        self._channels: dict[str, grpc.aio.Channel] = {}

    async def stream(self, wanted: Feed, cursor: int) -> "EventStream":
        """Join the open feed with the same key, or open this one. Raises the hall's refusal."""
        feed = self._open.get(wanted.key)
        if feed is None or feed.is_closed:
            feed = self._open[wanted.key] = wanted
            self._following[feed] = asyncio.create_task(feed.follow(self._channel(feed.address)))
        feed.viewers += 1
        try:
            await feed.first_reply()
        except BaseException:
            self._leave(feed)
            raise
        return EventStream(feed, cursor, self._leave)

    def end_all(self) -> None:
        for feed in self._following:
            feed.close()

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()

    def _leave(self, feed: Feed) -> None:
        feed.viewers -= 1
        if not feed.viewers:
            self._following.pop(feed).cancel()
            if self._open.get(feed.key) is feed:
                del self._open[feed.key]

    def _channel(self, address: str) -> grpc.aio.Channel:
        if address not in self._channels:
            target, credentials = target_and_credentials(address)
            self._channels[address] = (
                grpc.aio.secure_channel(target, credentials, channel_options(address))
                if credentials
                else grpc.aio.insecure_channel(target, channel_options(address))
            )
        return self._channels[address]


class EventStream(Response):
    def __init__(self, feed: Feed, cursor: int, leave: Callable[[Feed], None]) -> None:
        self._feed = feed
        self._cursor = cursor
        self._leave = leave
        self.status_code = 200
        # The second header stops nginx from holding events back.
        self.init_headers({"content-type": "text/event-stream", "x-accel-buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        tasks = [
            asyncio.create_task(self._send_all(send)),
            asyncio.create_task(disconnected(receive)),
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            self._leave(self._feed)

    async def _send_all(self, send: Send) -> None:
        feed, cursor, seen = self._feed, self._cursor, 0
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        while seen != feed.version or not (feed.is_closed or feed.is_complete):
            if seen == feed.version:
                await feed.changed.wait()
            body = _HEARTBEAT
            if seen != feed.version:
                seen = feed.version
                cursor, body = feed.event_after(cursor)
            await send({"type": "http.response.body", "body": body, "more_body": True})
        await send({"type": "http.response.body", "body": _END if feed.is_complete else b""})


async def disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
