"""Contests. Each is one document, which changes in one step with what follows from it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from turnhall.contests.names import contest_of
from turnhall_services.store import keys
from turnhall_services.store.accounts import decode_user, folded, write_user
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import AuditEntry, Contest, Tournament, encode
from turnhall_services.store.lru import LruCache
from turnhall_services.store.tournaments import Tournaments

_decode = msgspec.msgpack.Decoder(Contest).decode

Edit = Callable[[Contest], Sequence[Tournament] | None]
"""Changes a contest in place, and returns the tournaments to create with that."""


class Contests:
    def __init__(self, connection: Connection, tournaments: Tournaments) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._tournaments = tournaments
        self._known: LruCache[str, Contest] = LruCache(connection, 64)

    def create(self, contest: Contest) -> Contest:
        """Store it, unless its name is taken. Return the one that has the name."""
        key = keys.contest(contest.name)

        def create(pipe: Any) -> Contest:
            if raw := pipe.hget(key, "document"):
                return _decode(raw)
            self._write(pipe, None, contest)
            pipe.zadd(keys.CONTESTS, {contest.name: contest.created_ms})
            return contest

        return self._connection.transact(create, key)

    def change(self, name: str, edit: Edit) -> Contest:
        key = keys.contest(name)

        def change(pipe: Any) -> Contest:
            raw = pipe.hget(key, "document")
            before, contest = _decode(raw), _decode(raw)
            created = edit(contest) or ()
            if contest != before:
                contest.revision += 1
                self._write(pipe, before, contest)
                for tournament in created:
                    audit = [AuditEntry(0, "", "create", f"for the contest {contest.name}")]
                    self._tournaments.add(pipe, tournament, audit)
            return contest

        return self._connection.transact(change, key)

    def get(self, name: str) -> Contest | None:
        """Other readers share what it returns, so only `change` may alter a contest."""
        key = keys.contest(name)
        if (revision := self._redis.hget(key, "revision")) is None:
            return None
        known = self._known.get(key)
        if known and known.revision == int(revision):
            return known
        return self._known.put(key, _decode(self._redis.hget(key, "document")))

    def names(self) -> list[str]:
        """Newest first."""
        return [raw.decode() for raw in self._redis.zrevrange(keys.CONTESTS, 0, -1)]

    def unsettled(self) -> list[str]:
        return [raw.decode() for raw in self._redis.smembers(keys.UNSETTLED)]

    def settle(self, contest: Contest) -> None:
        """Nothing more follows from it until its next change."""
        key = keys.contest(contest.name)

        def settle(pipe: Any) -> None:
            if int(pipe.hget(key, "revision")) == contest.revision:
                pipe.multi()
                pipe.srem(keys.UNSETTLED, contest.name)

        self._connection.transact(settle, key)

    def _write(self, pipe: Any, before: Contest | None, contest: Contest) -> None:
        had, has = _places(before), _places(contest)
        moved = {name: has[name] for name in {*had, *has} if had[name] != has[name]}
        found = []
        if moved:
            pipe.watch(keys.USERS)
            found = pipe.hmget(keys.USERS, [folded(name) for name in moved])
        pipe.multi()
        for raw, places in zip(found, moved.values(), strict=True):
            if raw:
                user = decode_user(raw)
                teams = [each for each in user.teams if contest_of(each) != contest.name]
                assists = [each for each in user.assists if each != contest.name]
                teams += sorted(places - {contest.name})
                assists += sorted(places & {contest.name})
                write_user(pipe, user, replace(user, teams=teams, assists=assists))
        stored = {"document": encode(contest), "revision": contest.revision}
        pipe.hset(keys.contest(contest.name), mapping=stored)
        pipe.sadd(keys.UNSETTLED, contest.name)
        if replaced := baseline_tournaments(before) - baseline_tournaments(contest):
            # From now on they expire, as experiments that are long past their time.
            pipe.zadd(keys.EXPERIMENTS, dict.fromkeys(replaced, 0))


def baseline_tournaments(contest: Contest | None) -> set[str]:
    teams = contest.teams if contest else ()
    return {run.tournament for team in teams for run in (team.practice, team.marks)} - {""}


def _places(contest: Contest | None) -> defaultdict[str, set[str]]:
    """By user: the team that they are in, and the contest itself if they assist in it."""
    places = defaultdict(set)
    if contest:
        for assistant in contest.assistants:
            places[assistant].add(contest.name)
        for team in contest.teams:
            for member in team.members:
                places[member].add(contest.owner_of(team))
    return places
