"""Tournaments: their documents, audit logs and schedules."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from turnhall.tournaments.blocks import Block, decode_block, encode_block
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import (
    AuditEntry,
    Event,
    EventState,
    Tournament,
    decode_event,
    encode,
)
from turnhall_services.store.ids import TOURNAMENT_ID
from turnhall_services.store.timings import EpochClock

log = logging.getLogger(__name__)

REQUEST_ID_SECONDS = 24 * 3600
ONLY_WHILE_PLAYING = ("queue", "failures", "deals", "seen-games", "seen-deals")

_decode = msgspec.msgpack.Decoder(Tournament).decode


class Tournaments:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._now_ms = clock
        self._connection = connection
        self._redis = connection.redis
        self._mark_archived = connection.script("mark_archived")

    def create(
        self,
        tournament: Tournament,
        request_key: str,
        audit: Sequence[AuditEntry],
        *,
        takes_name: bool = False,
    ) -> Tournament:
        """Store it, unless its request or its resume key already made one, which is returned."""
        request = keys.request(request_key or tournament.id)

        def create(pipe: Any) -> Tournament:
            earlier = pipe.get(request) or pipe.hget(keys.RESUMABLE, tournament.resume_key)
            if earlier:
                return _decode(pipe.get(keys.tournament(earlier.decode(), "document")))
            pipe.multi()
            if request_key:
                pipe.set(request, tournament.id, ex=REQUEST_ID_SECONDS)
            if tournament.resume_key:
                pipe.hset(keys.RESUMABLE, tournament.resume_key, tournament.id)
            pipe.zadd(keys.TOURNAMENTS, {tournament.id: tournament.created_ms})
            if takes_name:
                pipe.hset(keys.TOURNAMENT_NAMES, tournament.name, tournament.id)
            if tournament.rated:
                ruleset = tournament.ruleset
                pipe.hset(keys.tournament(tournament.id), "rated", ruleset.id)
                pipe.hsetnx(keys.RULESETS, ruleset.id, encode(ruleset))
                pipe.hsetnx(keys.RULESET_NAMES, ruleset.name, ruleset.id)
                pipe.sadd(keys.ruleset(ruleset.id, "tournaments"), tournament.id)
            _write(pipe, tournament, self._stamped(audit), known_entrants=0)
            return tournament

        stored = self._connection.transact(create, request, keys.RESUMABLE)
        if stored is tournament:
            _log_life(tournament, audit)
        return stored

    def made_earlier(self, request_key: str, resume_key: str) -> Tournament | None:
        """The tournament that this request made, or the unfinished one with this resume key."""
        found = request_key and self._redis.get(keys.request(request_key))
        found = found or (resume_key and self._redis.hget(keys.RESUMABLE, resume_key))
        return (
            _decode(self._redis.get(keys.tournament(found.decode(), "document"))) if found else None
        )

    def change(
        self, tournament_id: str, edit: Callable[[Tournament], Sequence[AuditEntry]]
    ) -> Tournament:
        """Edit the document in place. It is stored only if `edit` returns something to audit."""
        document = keys.tournament(tournament_id, "document")

        def change(pipe: Any) -> tuple[Tournament, Sequence[AuditEntry]]:
            tournament = _decode(pipe.get(document))
            known_entrants = len(tournament.entrants)
            if audit := edit(tournament):
                tournament.revision += 1
                pipe.multi()
                _write(pipe, tournament, self._stamped(audit), known_entrants)
            return tournament, audit

        changed, audit = self._connection.transact(change, document)
        _log_life(changed, audit)
        return changed

    def mark_archived(self, tournament_id: str, entry: AuditEntry) -> Tournament:
        """Let go of its records. This is how a full Redis is relieved, so it works on one."""
        while True:
            tournament = _decode(self._redis.get(keys.tournament(tournament_id, "document")))
            if tournament.archived:
                return tournament
            tournament.archived, tournament.revision = True, tournament.revision + 1
            stored = encode(tournament), *self._stamped([entry])
            if self._mark_archived(tournament_id, tournament.revision, *stored):
                _log_life(tournament, [entry])
                return tournament

    def _stamped(self, audit: Sequence[AuditEntry]) -> list[bytes]:
        return [encode(replace(entry, time_ms=self._now_ms())) for entry in audit]

    def event(self, tournament_id: str) -> Event | None:
        """A tournament or a friendly match: their ids and keys are alike."""
        if not TOURNAMENT_ID.fullmatch(tournament_id):
            return None
        raw = self._redis.get(keys.tournament(tournament_id, "document"))
        return decode_event(raw) if raw else None

    def revision(self, tournament_id: str) -> int:
        return int(self._redis.hget(keys.tournament(tournament_id), "revision") or 0)

    def id_named(self, name: str) -> str | None:
        found: bytes | None = self._redis.hget(keys.TOURNAMENT_NAMES, name)
        return found.decode() if found else None

    def newest(self, start: int, count: int) -> list[str]:
        return _texts(self._redis.zrevrange(keys.TOURNAMENTS, start, start + count - 1))

    def of_bot(self, bot: str) -> list[str]:
        """Newest first."""
        return _texts(self._redis.zrevrange(keys.bot(bot, "tournaments"), 0, -1))

    def running(self) -> list[str]:
        return _texts(self._redis.smembers(keys.RUNNING))

    def past_deadline(self) -> list[str]:
        return _texts(self._redis.zrangebyscore(keys.ENTRY_DEADLINES, 0, self._now_ms()))

    def audit(self, tournament_id: str, start: int, count: int) -> list[AuditEntry]:
        raw = self._redis.lrange(keys.tournament(tournament_id, "audit"), start, start + count - 1)
        return [msgspec.msgpack.decode(entry, type=AuditEntry) for entry in raw]

    def blocks(self, tournament_id: str, start: int) -> list[Block]:
        stored = self._redis.lrange(keys.tournament(tournament_id, "blocks"), start, -1)
        return [decode_block(raw) for raw in stored]

    def open_blocks(self, tournament_id: str, known: int, blocks: Sequence[Block]) -> None:
        """Queue new blocks, unless another coordinator has opened some since the `known` ones."""
        key = keys.tournament(tournament_id, "blocks")

        def open_blocks(pipe: Any) -> None:
            if pipe.llen(key) == known:
                pipe.multi()
                pipe.rpush(key, *map(encode_block, blocks))
                ranges = [f"{b.first} {b.first + b.count}" for b in blocks if b.count]
                if ranges:
                    pipe.rpush(keys.tournament(tournament_id, "queue"), *ranges)
                    _offer(pipe, tournament_id)

        self._connection.transact(open_blocks, key)


def _log_life(tournament: Tournament, audit: Sequence[AuditEntry]) -> None:
    for entry in audit:
        log.log(
            logging.WARNING if tournament.error and not entry.user else logging.INFO,
            "%s: %s%s%s",
            *(tournament.name, entry.action),
            *(entry.user and f" by {entry.user}", entry.detail and f": {entry.detail}"),
            extra={"tournament": tournament.id},
        )


def _texts(raw: Any) -> list[str]:
    return [item.decode() for item in raw]


def _offer(pipe: Any, tournament_id: str) -> None:
    pipe.zadd(keys.RUNNABLE, {tournament_id: 0}, nx=True)
    pipe.publish(keys.SIGNAL + "work", "")


def write_document(pipe: Any, event: Event) -> None:
    pipe.set(keys.tournament(event.id, "document"), encode(event))
    for_scripts = {"revision": event.revision, "state": event.state.value}
    pipe.hset(keys.tournament(event.id), mapping=for_scripts)


def _write(pipe: Any, tournament: Tournament, audit: Sequence[bytes], known_entrants: int) -> None:
    """Store the document, and bring every index in line with it."""
    id_, state = tournament.id, tournament.state
    write_document(pipe, tournament)
    pipe.rpush(keys.tournament(id_, "audit"), *audit)
    for entrant in tournament.entrants[known_entrants:]:
        if entrant.version:
            pipe.zadd(keys.bot(entrant.version.bot, "tournaments"), {id_: tournament.created_ms})
            if tournament.rated:
                pipe.sadd(keys.bot(entrant.version.bot, "rulesets"), tournament.ruleset.id)
    if state is EventState.CREATED and tournament.deadline_ms and not tournament.error:
        pipe.zadd(keys.ENTRY_DEADLINES, {id_: tournament.deadline_ms})
    else:
        pipe.zrem(keys.ENTRY_DEADLINES, id_)
    if state is EventState.RUNNING:
        pipe.sadd(keys.RUNNING, id_)
        pipe.delete(keys.tournament(id_, "failures"))
        _offer(pipe, id_)
    else:
        pipe.srem(keys.RUNNING, id_)
    if tournament.state.is_over:
        pipe.unlink(*(keys.tournament(id_, part) for part in ONLY_WHILE_PLAYING))
        if tournament.resume_key and not tournament.archived:
            pipe.hdel(keys.RESUMABLE, tournament.resume_key)
    pipe.publish(f"{keys.SIGNAL}tournament:{id_}", "")
