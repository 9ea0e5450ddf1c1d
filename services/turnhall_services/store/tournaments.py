"""Tournaments: their documents and audit logs."""

import logging
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection, is_out_of_memory
from turnhall_services.store.documents import (
    AuditEntry,
    Event,
    EventState,
    Friendly,
    Tournament,
    WorkClass,
    decode_event,
    encode,
)
from turnhall_services.store.ids import TOURNAMENT_ID
from turnhall_services.store.needs import needs_of_event
from turnhall_services.store.timings import EpochClock

log = logging.getLogger(__name__)

REQUEST_ID_SECONDS = 24 * 3600
ONLY_WHILE_PLAYING = (
    *("queue", "failures", "deals"),
    *("seen-games", "seen-games:packed", "seen-deals", "seen-deals:packed"),
)
_NEWEST = 100

_decode = msgspec.msgpack.Decoder(Tournament).decode

Admit = Callable[[int], None]
"""Is given how many other experiments of the owner's are running, and raises to refuse one more."""


class Tournaments:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._now_ms = clock
        self._connection = connection
        self._redis = connection.redis
        self._offer = connection.script("offer")
        self._stop = connection.script("stop_tournament")
        self._mark_archived = connection.script("mark_archived")

    def create(
        self,
        tournament: Tournament,
        request_key: str,
        audit: Sequence[AuditEntry],
        *,
        takes_name: bool = False,
        admit: Admit | None = None,
        replaces: str = "",
    ) -> Tournament:
        """Store it, unless its request or its resume key already made one, which is returned.

        The tournament that it `replaces` gives its resume key up instead.
        """
        request = keys.request(request_key or tournament.id)

        def create(pipe: Any) -> Tournament:
            earlier = pipe.get(request) or pipe.hget(keys.RESUMABLE, tournament.resume_key)
            earlier = None if earlier == replaces.encode() else earlier
            if document := earlier and pipe.get(keys.tournament(earlier.decode(), "document")):
                return _decode(document)
            _admit(pipe, tournament, admit)
            pipe.multi()
            if request_key:
                pipe.set(request, tournament.id, ex=REQUEST_ID_SECONDS)
            if tournament.resume_key:
                pipe.hset(keys.RESUMABLE, tournament.resume_key, tournament.id)
            self.add(pipe, tournament, audit, takes_name=takes_name)
            return tournament

        stored = self._connection.transact(create, request, keys.RESUMABLE)
        if stored is tournament:
            log_life(tournament, audit)
        return stored

    def add(
        self,
        pipe: Any,
        tournament: Tournament,
        audit: Sequence[AuditEntry],
        *,
        takes_name: bool = True,
    ) -> None:
        """As part of a transaction."""
        pipe.zadd(list_of(tournament), {tournament.id: tournament.created_ms})
        if not tournament.is_baseline_run:
            pipe.zadd(keys.TOURNAMENTS, {tournament.id: tournament.created_ms})
            if takes_name:
                pipe.hset(keys.TOURNAMENT_NAMES, tournament.name, tournament.id)
        if tournament.is_public_and_rated:
            put_on_leaderboard(pipe, tournament)
        self.write(pipe, tournament, audit, known_bots=set())

    def made_earlier(self, request_key: str, resume_key: str) -> Tournament | None:
        """The tournament that this request made, or the unfinished one with this resume key."""
        found = request_key and self._redis.get(keys.request(request_key))
        found = found or (resume_key and self._redis.hget(keys.RESUMABLE, resume_key))
        document = found and self._redis.get(keys.tournament(found.decode(), "document"))
        return _decode(document) if document else None

    def change(
        self,
        tournament_id: str,
        edit: Callable[[Tournament], Sequence[AuditEntry]],
        admit: Admit | None = None,
    ) -> Tournament:
        """Edit the document in place. It is stored only if `edit` returns something to audit."""
        document = keys.tournament(tournament_id, "document")

        def change(pipe: Any) -> tuple[Tournament, Sequence[AuditEntry]]:
            tournament = _decode(pipe.get(document))
            known_bots = bots_in(tournament)
            if audit := edit(tournament):
                tournament.revision += 1
                _admit(pipe, tournament, admit)
                pipe.multi()
                self.write(pipe, tournament, audit, known_bots)
            return tournament, audit

        try:
            changed, audit = self._connection.transact(change, document)
        except Exception as error:
            if not (is_out_of_memory(error) and (done := self._stop_if_asked(document, edit))):
                raise
            changed, audit = done
        log_life(changed, audit)
        return changed

    def _stop_if_asked(
        self, document: str, edit: Callable[[Tournament], Sequence[AuditEntry]]
    ) -> tuple[Tournament, Sequence[AuditEntry]] | None:
        """On a full Redis, make an edit only if it pauses or ends play, which can make room."""
        while raw := self._redis.get(document):
            tournament = _decode(raw)
            state, known_bots = tournament.state, bots_in(tournament)
            if not (audit := edit(tournament)):
                return tournament, audit
            if tournament.state in (state, EventState.RUNNING):
                return None
            tournament.revision += 1
            self.write(pipe := self._redis.pipeline(), tournament, audit, known_bots)
            # One script can't call another, so this one does the offer's work itself.
            commands = [words for words, _ in pipe.command_stack if words[0] != "EVALSHA"]
            lengths = msgspec.json.encode([len(words) for words in commands])
            if self._stop(tournament.id, raw, lengths, *chain.from_iterable(commands)):
                return tournament, audit
        return None

    def mark_archived(self, moved: Tournament, entry: AuditEntry) -> Tournament:
        """Audit it, even on a full Redis. It is `archived` if it was over before the move."""
        while raw := self._redis.get(keys.tournament(moved.id, "document")):
            tournament = _decode(raw)
            # The jury may have set it running again meanwhile.
            is_reopened = moved.state.is_over and not tournament.state.is_over
            if tournament.archived or tournament.edition != moved.edition or is_reopened:
                return tournament
            tournament.archived, tournament.revision = moved.state.is_over, tournament.revision + 1
            stored = encode(tournament), *self._stamped([entry])
            if self._mark_archived(moved.id, tournament.revision, *stored):
                log_life(tournament, [entry])
                return tournament
        return moved

    def _stamped(self, audit: Sequence[AuditEntry]) -> list[bytes]:
        return [encode(replace(entry, time_ms=self._now_ms())) for entry in audit]

    def event(self, tournament_id: str) -> Event | None:
        """A tournament or a friendly match: their ids and keys are alike."""
        if not TOURNAMENT_ID.fullmatch(tournament_id):
            return None
        raw = self._redis.get(keys.tournament(tournament_id, "document"))
        return decode_event(raw) if raw else None

    def revision(self, tournament_id: str) -> int | None:
        """None once it has expired or been deleted."""
        found = self._redis.hget(keys.tournament(tournament_id), "revision")
        return None if found is None else int(found)

    def id_named(self, name: str) -> str | None:
        found: bytes | None = self._redis.hget(keys.TOURNAMENT_NAMES, name)
        return found.decode() if found else None

    def newest(self, start: int, count: int, user: str | None = None) -> list[str]:
        """For a `user`, without other people's experiments."""
        if user is None:
            return _texts(self._redis.zrevrange(keys.TOURNAMENTS, start, start + count - 1))
        found = [
            (created_ms, id_)
            for index in (keys.LISTED, keys.experiments(user, "all"))
            for id_, created_ms in self._redis.zrevrange(index, 0, start + count - 1, True)
        ]
        return _texts(id_ for _, id_ in sorted(found, reverse=True)[start : start + count])

    def of_bot(self, bot: str) -> Iterator[str]:
        """Those that it was ever entered in, newest first. The older are read only if needed."""
        key = keys.bot(bot, "tournaments")
        yield from (newest := _texts(self._redis.zrevrange(key, 0, _NEWEST - 1)))
        if len(newest) == _NEWEST:
            yield from (
                id_ for id_ in _texts(self._redis.zrevrange(key, 0, -1)) if id_ not in newest
            )

    def running(self) -> list[str]:
        return _texts(self._redis.smembers(keys.RUNNING))

    def due_to_start(self) -> list[str]:
        return _texts(self._redis.zrangebyscore(keys.ENTRY_DEADLINES, 0, self._now_ms()))

    def set_aside(self, tournament_id: str) -> None:
        """For one whose document can't be read, and so can't be marked as paused."""
        pipe = self._redis.pipeline().hset(keys.tournament(tournament_id), "state", "paused")
        pipe.srem(keys.RUNNING, tournament_id).zrem(keys.ENTRY_DEADLINES, tournament_id).execute()

    def overload(self, tournament_id: str) -> tuple[int, int]:
        """How many games its workers were overloaded in, and when that last happened."""
        found = self._redis.hmget(
            keys.tournament(tournament_id), "overloaded_games", "overloaded_ms"
        )
        return int(found[0] or 0), int(found[1] or 0)

    def idle_experiments(self, before_ms: int) -> list[str]:
        return _texts(self._redis.zrangebyscore(keys.EXPERIMENTS, 0, before_ms))

    def delete(self, tournament: Tournament) -> None:
        """For one that is over, and on no leaderboard."""
        pipe = self._redis.pipeline()
        self.remove(pipe, tournament)
        pipe.sadd(keys.DELETED, tournament.id).execute()

    def remove(self, pipe: Any, tournament: Tournament) -> None:
        id_ = tournament.id
        by_entrant = (
            part.format(index)
            for part in keys.ENTRANT_PARTS
            for index in range(len(tournament.entrants))
        )
        pipe.unlink(*(keys.tournament(id_, part) for part in (*keys.TOURNAMENT_PARTS, *by_entrant)))
        pipe.unlink(keys.view(f"standings:{id_}"))
        for index in (keys.TOURNAMENTS, list_of(tournament), keys.EXPERIMENTS, keys.UNARCHIVED):
            pipe.zrem(index, id_)
        for bot in bots_in(tournament):
            pipe.zrem(keys.bot(bot, "tournaments"), id_)
        if self._holds_resume_key(tournament):
            pipe.hdel(keys.RESUMABLE, tournament.resume_key)
        if self.id_named(tournament.name) == id_:
            pipe.hdel(keys.TOURNAMENT_NAMES, tournament.name)

    def _holds_resume_key(self, tournament: Tournament) -> bool:
        key = tournament.resume_key
        return bool(key) and self._redis.hget(keys.RESUMABLE, key) == tournament.id.encode()

    def write(
        self, pipe: Any, tournament: Tournament, audit: Sequence[AuditEntry], known_bots: Set[str]
    ) -> None:
        """Store the document, and bring every index in line with it."""
        id_, state = tournament.id, tournament.state
        write_document(pipe, tournament)
        if withdrawn := sum(entrant.withdrawn for entrant in tournament.entrants):
            pipe.hset(keys.tournament(id_), "withdrawn", withdrawn)
        pipe.rpush(keys.tournament(id_, "audit"), *self._stamped(audit))
        for bot in bots_in(tournament) - known_bots:
            pipe.zadd(keys.bot(bot, "tournaments"), {id_: tournament.created_ms})
            if tournament.is_public_and_rated:
                pipe.sadd(keys.bot(bot, "rulesets"), tournament.ruleset.id)
        start_ms = tournament.closed_ms or tournament.due_ms
        if state is EventState.CREATED and start_ms and not tournament.error:
            pipe.zadd(keys.ENTRY_DEADLINES, {id_: start_ms})
        else:
            pipe.zrem(keys.ENTRY_DEADLINES, id_)
        running = [keys.RUNNING]
        if tournament.experiment:
            running.append(keys.experiments(tournament.organizer, "running"))
            if not tournament.is_baseline_run:
                pipe.zadd(keys.EXPERIMENTS, {id_: self._now_ms()})
        for index in running:
            (pipe.sadd if state is EventState.RUNNING else pipe.srem)(index, id_)
        if state is EventState.RUNNING:
            pipe.delete(keys.tournament(id_, "failures"))
        if state.is_over and not tournament.may_go_on:
            pipe.unlink(*(keys.tournament(id_, part) for part in ONLY_WHILE_PLAYING))
            pipe.zadd(keys.UNARCHIVED, {id_: tournament.ended_ms})
            if self._holds_resume_key(tournament):
                pipe.hdel(keys.RESUMABLE, tournament.resume_key)
        self._offer(id_, pipe=pipe)
        pipe.publish(self._connection.channel(f"tournament:{id_}"), "")


def log_life(tournament: Tournament, audit: Sequence[AuditEntry]) -> None:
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


def list_of(tournament: Tournament) -> str:
    return keys.experiments(tournament.organizer, "all") if tournament.experiment else keys.LISTED


def bots_in(tournament: Tournament) -> set[str]:
    """The bots among whose games it belongs. For an experiment, those are its owner's alone."""
    playing = (entrant.version.bot for entrant in tournament.entrants if entrant.version)
    bots = {*playing, *(entry.bot for entry in tournament.entries)}
    own = f"{tournament.organizer}/"
    return {bot for bot in bots if bot.startswith(own) or not tournament.experiment}


def _admit(pipe: Any, tournament: Tournament, admit: Admit | None) -> None:
    """Watched, so that two requests at once can't both take an owner's last place."""
    if admit and tournament.experiment and tournament.state is EventState.RUNNING:
        pipe.watch(key := keys.experiments(tournament.organizer, "running"))
        admit(len(pipe.smembers(key) - {tournament.id.encode()}))


def put_on_leaderboard(pipe: Any, tournament: Tournament) -> None:
    ruleset = tournament.ruleset
    pipe.hset(keys.tournament(tournament.id), "rated", ruleset.id)
    pipe.hsetnx(keys.RULESETS, ruleset.id, encode(ruleset))
    pipe.hsetnx(keys.RULESET_NAMES, ruleset.name, ruleset.id)
    pipe.sadd(keys.ruleset(ruleset.id, "tournaments"), tournament.id)
    pipe.hset(keys.ruleset(ruleset.id, "totals"), tournament.id, "")


def share_of(event: Event) -> str:
    if isinstance(event, Friendly):
        return keys.share(WorkClass.FRIENDLY, f"{event.organizer}/{event.visitor}")
    work_class = WorkClass.EXPERIMENT if event.experiment else WorkClass.TOURNAMENT
    return keys.share(work_class, event.organizer)


def line_of(event: Event) -> dict[str, str]:
    """Where its games wait for a slot."""
    return {"share": share_of(event), "needs": needs_of_event(event)}


def write_document(pipe: Any, event: Event) -> None:
    pipe.set(keys.tournament(event.id, "document"), encode(event), keepttl=True)
    for_scripts = {"revision": event.revision, "state": event.state.value, **line_of(event)}
    pipe.hset(keys.tournament(event.id), mapping=for_scripts)
