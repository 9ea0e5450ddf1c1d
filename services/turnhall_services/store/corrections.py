"""Stores what the jury decides. Each correction is one transaction, so it is whole or undone.

It throws away all that was worked out from the old results, and the next reader starts anew.
"""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from turnhall.tournaments.blocks import Block, encode_block
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import AuditEntry, RatingPoint, Tournament, encode
from turnhall_services.store.files import Files, Shelf
from turnhall_services.store.timings import EpochClock
from turnhall_services.store.tournaments import Tournaments, bots_in, log_life, put_on_leaderboard

# How far back a tournament is looked for that had the name before.
_MAX_NAMESAKES_SOUGHT = 2000


class Consequences(Struct):
    """What a correction changes besides the document."""

    takes: dict[int, int] = {}
    """The new take of each game that is void."""
    queued: list[tuple[int, int]] = []
    """Ranges of games to play now."""
    blocks: list[Block] = []
    """To append."""
    doubted: set[int] = set()
    """Marks for pairs of versions whose repeats the leaderboard must count from their moves."""
    takes_name: bool = False


class _Voiding(Struct):
    """What void_games.lua must know."""

    tournament: str
    takes: dict[int, int]
    queued: list[tuple[int, int]]


Write = Callable[[], None]
"""The second half of a step. The first reads, which must come before the transaction's writes."""


class Corrections:
    def __init__(
        self, connection: Connection, clock: EpochClock, files: Files, tournaments: Tournaments
    ) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._now_ms = clock
        self._files = files
        self._tournaments = tournaments
        self._void = connection.script("void_games")
        self._count_rated = connection.script("count_rated", "archive_index")
        self._change_rate = connection.script("change_rate")

    def commit(
        self,
        before: Tournament,
        after: Tournament,
        stored_blocks: int | None,
        audit: Sequence[AuditEntry],
        consequences: Consequences,
    ) -> bool:
        """False if the document, or the number of its blocks, is no longer what it rests on."""
        id_ = before.id
        document, blocks = (keys.tournament(id_, part) for part in ("document", "blocks"))
        after.revision = before.revision + 1
        is_recounted = after.edition != before.edition

        def commit(pipe: Any) -> bool:
            if not _is_as(pipe, before) or stored_blocks not in (None, pipe.llen(blocks)):
                return False
            writes = [self._renaming(pipe, before, after, takes_name=consequences.takes_name)]
            if is_recounted or _leaderboard_of(before) != _leaderboard_of(after):
                writes.append(self._rerating(pipe, before, after, consequences.doubted))
            pipe.multi()
            for write in writes:
                write()
            if is_recounted:
                pipe.unlink(keys.tournament(id_, "tally"))
                _restart_backups(pipe)
            if consequences.blocks:
                pipe.rpush(blocks, *map(encode_block, consequences.blocks))
            if consequences.takes or consequences.queued:
                self._void(
                    encode(_Voiding(id_, consequences.takes, consequences.queued)), pipe=pipe
                )
            if before.games_per_hour != after.games_per_hour:
                self._change_rate(id_, before.games_per_hour, after.games_per_hour, pipe=pipe)
            if not after.state.is_over:
                pipe.zrem(keys.UNARCHIVED, id_)
            self._tournaments.write(pipe, after, audit, known_bots=set())
            return True

        watched = (document,) if stored_blocks is None else (document, blocks)
        if is_stored := self._connection.transact(commit, *watched):
            log_life(after, audit)
        return is_stored

    def delete(self, tournament: Tournament, entry: AuditEntry, doubted: set[int]) -> bool:
        """False if it has changed. `entry` goes to the hall's log, since its own goes with it."""

        def delete(pipe: Any) -> bool:
            if not _is_as(pipe, tournament):
                return False
            unrate = self._rerating(pipe, tournament, None, doubted)
            rename = self._renaming(pipe, tournament, None, takes_name=False)
            pipe.multi()
            unrate()
            self._tournaments.remove(pipe, tournament)
            rename()
            pipe.sadd(keys.DELETED, tournament.id)
            pipe.rpush(keys.AUDIT, encode(replace(entry, time_ms=self._now_ms())))
            _restart_backups(pipe)
            return True

        if is_gone := self._connection.transact(delete, keys.tournament(tournament.id, "document")):
            log_life(tournament, [entry])
        return is_gone

    def remove_deleted_files(self) -> None:
        """Not during a backup, which must find every file that its keys named when it began."""
        for raw in self._redis.smembers(keys.DELETED):
            if self._redis.exists(keys.JOURNAL):
                return
            self._files.remove(Shelf.ARCHIVES, raw.decode())
            self._redis.srem(keys.DELETED, raw)

    def _renaming(
        self, pipe: Any, before: Tournament, after: Tournament | None, *, takes_name: bool
    ) -> Write:
        """The old name goes back to the tournament that had it before."""
        if after and after.name == before.name:
            return lambda: None
        pipe.watch(keys.TOURNAMENT_NAMES)
        is_holder = pipe.hget(keys.TOURNAMENT_NAMES, before.name) == before.id.encode()
        heir = self._namesake(before) if is_holder else None

        def write() -> None:
            if heir:
                pipe.hset(keys.TOURNAMENT_NAMES, before.name, heir)
            elif is_holder:
                pipe.hdel(keys.TOURNAMENT_NAMES, before.name)
            if after:
                (pipe.hset if takes_name else pipe.hsetnx)(
                    keys.TOURNAMENT_NAMES, after.name, after.id
                )

        return write

    def _namesake(self, tournament: Tournament) -> str | None:
        for raw in self._redis.zrevrange(keys.LISTED, 0, _MAX_NAMESAKES_SOUGHT):
            other = self._tournaments.event(raw.decode())
            if other and other.name == tournament.name and other.id != tournament.id:
                return other.id
        return None

    def _rerating(
        self, pipe: Any, before: Tournament, after: Tournament | None, doubted: set[int]
    ) -> Write:
        old, new = _leaderboard_of(before), _leaderboard_of(after)
        charts = _charts_before_start(pipe, before) if old else {}
        is_last = False
        if old and old != new:
            pipe.watch(keys.ruleset(old, "tournaments"))
            is_last = pipe.scard(keys.ruleset(old, "tournaments")) == 1
        names = [n for n, i in pipe.hgetall(keys.RULESET_NAMES).items() if i.decode() == old]

        def write() -> None:
            if old and old != new:
                self._count_rated(before.id, old, -1, pipe=pipe)
                pipe.hdel(keys.tournament(before.id), "rated")
                pipe.srem(keys.ruleset(old, "tournaments"), before.id)
            if after and new and old != new:
                self._count_rated(after.id, new, 1, pipe=pipe)
                put_on_leaderboard(pipe, after)
            for ruleset in filter(None, {old, new}):
                pipe.incr(keys.ruleset(ruleset, "edition"))
                pipe.unlink(keys.ruleset(ruleset, "totals"))
                if doubted:
                    pipe.sadd(keys.ruleset(ruleset, "doubted"), *doubted)
            for key, length in charts.items():
                pipe.ltrim(key, 0, length - 1) if length else pipe.delete(key)
            if is_last:
                _close_leaderboard(pipe, old, names)

        return write


def _is_as(pipe: Any, tournament: Tournament) -> bool:
    revision = pipe.hget(keys.tournament(tournament.id), "revision")
    return revision is not None and int(revision) == tournament.revision


def _leaderboard_of(tournament: Tournament | None) -> str:
    return tournament.ruleset.id if tournament and tournament.is_public_and_rated else ""


def _charts_before_start(pipe: Any, tournament: Tournament) -> dict[str, int]:
    """For each of its bots' rating charts, how many points owe nothing to its games."""
    kept = {}
    for bot in bots_in(tournament) if tournament.started_ms else ():
        key = keys.bot(bot, f"history:{tournament.ruleset.id}")
        times = (
            msgspec.msgpack.decode(raw, type=RatingPoint).time_ms for raw in pipe.lrange(key, 0, -1)
        )
        kept[key] = len([*takewhile(lambda time_ms: time_ms < tournament.started_ms, times)])
    return kept


def _close_leaderboard(pipe: Any, ruleset_id: str, names: list[bytes]) -> None:
    pipe.hdel(keys.RULESETS, ruleset_id).hdel(keys.RULESET_GAMES, ruleset_id)
    for name in names:
        pipe.hdel(keys.RULESET_NAMES, name)
    parts = ("seen-deals", "seen-deals:packed", "doubted")
    pipe.unlink(*(keys.ruleset(ruleset_id, part) for part in parts))
    pipe.unlink(keys.view(f"leaderboard:{ruleset_id}"))
    _restart_backups(pipe)


def _restart_backups(pipe: Any) -> None:
    """One that is under way counts on large keys only growing. See snapshot.py."""
    pipe.hincrby(keys.STATS, "archive_steps")
