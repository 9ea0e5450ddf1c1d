"""Renames and deletions of users that are under way, and the steps that carry one out.

`begin` moves the account and its bots in one transaction. From then until `finish`, both names are
taken and both find the bots, so play goes on while documents are rewritten one at a time. Every
step can be done twice, and does nothing once the change has been finished by someone else.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from turnhall.files.user_names import as_read
from turnhall_services.store import keys
from turnhall_services.store.accounts import decode_user, folded, write_user
from turnhall_services.store.bots import Bots
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import (
    AuditEntry,
    Event,
    EventState,
    NameChange,
    Tournament,
    User,
    Version,
    VersionState,
    decode_event,
    encode,
)
from turnhall_services.store.leaderboards import FOLDED
from turnhall_services.store.storage import Storage
from turnhall_services.store.tournaments import bots_in, list_of, share_of, write_document

_PAGE = 500
_RATES = ("writes_per_minute", "submissions_per_minute")

_decode_change = msgspec.msgpack.Decoder(NameChange).decode
_decode_entry = msgspec.msgpack.Decoder(AuditEntry).decode

EditLine = Callable[[AuditEntry], AuditEntry]


class NameTaken(Exception):
    pass


class UserChanged(Exception):
    """Another rename or deletion of the same user came first."""


class NameChanges:
    def __init__(self, connection: Connection, bots: Bots, storage: Storage) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._bots = bots
        self._storage = storage
        self._offer = connection.script("offer")

    def pending(self) -> list[NameChange]:
        return [_decode_change(raw) for raw in self._redis.hvals(keys.NAME_CHANGES)]

    def is_pending(self, change: NameChange) -> bool:
        return bool(self._redis.hexists(keys.NAME_CHANGES, change.id))

    def edition(self) -> int:
        """Goes up once a change has rewritten everything that leaderboards are made from."""
        return int(self._redis.get(keys.NAMES_EDITION) or 0)

    def begin(self, user: User, change: NameChange, line: AuditEntry) -> NameChange:
        """Return the change with its bots and files filled in."""
        old, new = change.old, change.new

        def begin(pipe: Any) -> NameChange:
            if raw := pipe.hget(keys.NAME_CHANGES, change.id):
                return _decode_change(raw)
            raw = pipe.hget(keys.USERS, folded(old))
            stored = decode_user(raw) if raw else None
            is_busy = any(old == other.new for other in self.pending())
            if is_busy or not stored or (stored.name, stored.created_ms) != (old, user.created_ms):
                raise UserChanged
            holder = pipe.hget(keys.USER_NAMES, as_read(new))
            if holder and folded(new) != folded(old) and holder.decode() != folded(old):
                raise NameTaken
            versions = self._bots.owned_by(old)
            planned = self._planned(change, versions)
            pipe.multi()
            pipe.hset(keys.NAME_CHANGES, change.id, encode(planned))
            write_user(pipe, stored, None if change.is_deletion else replace(stored, name=new))
            pipe.hset(keys.USER_NAMES, as_read(old), folded(new))
            self._move_bots(pipe, planned, versions)
            self._storage.hand_over(pipe, planned, versions)
            pipe.rpush(keys.AUDIT, encode(line))
            return planned

        watched = (keys.USERS, keys.NAME_CHANGES, keys.usage(old), keys.stored(old))
        return self._connection.transact(begin, *watched)

    def _planned(self, change: NameChange, versions: Sequence[Version]) -> NameChange:
        names = list(dict.fromkeys(version.name for version in versions))
        if not change.is_deletion:
            return replace(change, bots={name: name for name in names})
        return replace(
            change,
            # A bot's name can tell whose it was.
            bots={name: f"bot-{number}" for number, name in enumerate(names, 1)},
            files=self._storage.charged_to(change.old),
            log_folders=[keys.digest(version.lasting_id) for version in versions],
        )

    def _move_bots(self, pipe: Any, change: NameChange, versions: Sequence[Version]) -> None:
        for old, new in _bot_pairs(change):
            pipe.zrem(keys.BOTS, old).zadd(keys.BOTS, {new: 0})
            for part in self._parts_of(old):
                pipe.copy(keys.bot(old, part), keys.bot(new, part))
        outputs = self._bots.check_outputs(versions) if versions else []
        for version, output in zip(versions, outputs, strict=True):
            moved, gone = change.version(version), replace(version, state=VersionState.DELETED)
            pipe.lset(keys.bot(moved.bot, "versions"), version.number - 1, encode(moved))
            if change.is_deletion:
                pipe.lset(keys.bot(version.bot, "versions"), version.number - 1, encode(gone))
            elif output:
                output = output.replace(version.reference, moved.reference)
                pipe.hset(keys.CHECK_OUTPUTS, moved.reference, output)
            self._bots.index(pipe, gone)
            self._bots.index(pipe, moved)
        if not change.is_deletion:
            pipe.copy(keys.usage(change.old), keys.usage(change.new))
        # An upload that is being stored watches this, so it will find that its owner has gone.
        pipe.hset(keys.usage(change.old), "versions", 0)

    def _parts_of(self, bot: str) -> list[str]:
        rulesets = self._redis.smembers(keys.bot(bot, "rulesets"))
        histories = (f"history:{ruleset.decode()}" for ruleset in rulesets)
        return ["versions", "tournaments", "rulesets", *histories]

    def step(self, change: NameChange, write: Callable[[Any], None], *watched: str) -> None:
        """A transaction, left undone if the change is over: its old name may be another's."""

        def step(pipe: Any) -> None:
            if pipe.hexists(keys.NAME_CHANGES, change.id):
                write(pipe)

        self._connection.transact(step, keys.NAME_CHANGES, *watched)

    def events_naming(self, change: NameChange) -> Iterator[Event]:
        """Every tournament and friendly match whose document or log holds either name."""
        names = (change.old.encode(), change.new.encode())
        found = self._redis.scan_iter(keys.tournament("*", "document"), count=_PAGE)
        while ids := [key.decode().split(":")[2] for key in islice(found, _PAGE)]:
            pipe = self._redis.pipeline(transaction=False)
            for id_ in ids:
                pipe.get(keys.tournament(id_, "document"))
                pipe.lrange(keys.tournament(id_, "audit"), 0, -1)
            replies = pipe.execute()
            for raw, lines in zip(replies[::2], replies[1::2], strict=True):
                if raw and any(name in b"".join([raw, *lines]) for name in names):
                    try:
                        yield decode_event(raw)
                    except msgspec.DecodeError:
                        # Nothing can show a damaged document, and it must not hold a name for ever.
                        continue

    def rewrite_event(
        self, change: NameChange, event_id: str, edit: Callable[[Event], EditLine]
    ) -> None:
        """`edit` changes the document in place, and returns how its log's lines change."""
        document, audit = (keys.tournament(event_id, part) for part in ("document", "audit"))

        def rewrite(pipe: Any) -> None:
            if (raw := pipe.get(document)) is None:
                return
            before, after = decode_event(raw), decode_event(raw)
            lines = _edited(pipe.lrange(audit, 0, -1), 0, edit(after))
            pipe.multi()
            for index, line in lines:
                pipe.lset(audit, index, line)
            if after == before:
                return
            after.revision += 1
            write_document(pipe, after)
            if share_of(before) != share_of(after):
                # To the script this is a check that no longer waits, so it leaves the old line.
                self._offer(event_id, share_of(before), pipe=pipe)
                self._offer(event_id, pipe=pipe)
            if isinstance(before, Tournament) and isinstance(after, Tournament):
                self._reindex(pipe, before, after)

        self.step(change, rewrite, document)

    def _reindex(self, pipe: Any, before: Tournament, after: Tournament) -> None:
        id_ = after.id
        for bot in bots_in(after) - bots_in(before):
            pipe.zadd(keys.bot(bot, "tournaments"), {id_: after.created_ms})
        if self._redis.zscore(list_of(before), id_) is not None:
            pipe.zrem(list_of(before), id_).zadd(list_of(after), {id_: after.created_ms})
        if after.experiment and after.state is EventState.RUNNING:
            pipe.srem(keys.experiments(before.organizer, "running"), id_)
            pipe.sadd(keys.experiments(after.organizer, "running"), id_)
        if self._redis.hget(keys.RESUMABLE, before.resume_key) == id_.encode():
            pipe.hdel(keys.RESUMABLE, before.resume_key).hset(keys.RESUMABLE, after.resume_key, id_)
        pipe.unlink(keys.view(f"standings:{id_}"))
        pipe.publish(self._connection.channel(f"tournament:{id_}"), "")

    def rewrite_log(self, change: NameChange, edit: EditLine, key: str = keys.AUDIT) -> None:
        """An audit log that belongs to no tournament."""
        for start in range(0, self._redis.llen(key), _PAGE):

            def rewrite(pipe: Any, start: int = start) -> None:
                lines = _edited(pipe.lrange(key, start, start + _PAGE - 1), start, edit)
                pipe.multi()
                for index, line in lines:
                    pipe.lset(key, index, line)

            self.step(change, rewrite, key)

    def rewrite_totals(
        self, change: NameChange, ruleset_id: str, edit: Callable[[bytes], bytes]
    ) -> None:
        key = keys.ruleset(ruleset_id, "totals")

        def rewrite(pipe: Any) -> None:
            if (stored := pipe.hget(key, FOLDED)) and change.old.encode() in stored:
                pipe.multi()
                pipe.hset(key, FOLDED, edit(stored))

        self.step(change, rewrite, key)

    def new_edition(self) -> None:
        self._redis.incr(keys.NAMES_EDITION)

    def is_in_view(self, change: NameChange, view: str) -> bool:
        return change.old.encode() in (self._redis.hget(keys.view(view), "data") or b"")

    def forget_requests(self, event_ids: set[str]) -> None:
        """Or the name's next owner, sending the same request id, would be given these events."""
        found = self._redis.scan_iter(keys.PREFIX + "request:*", count=_PAGE) if event_ids else []
        for key in found:
            if (self._redis.get(key) or b"").decode() in event_ids:
                self._redis.delete(key)

    def finish(self, change: NameChange) -> None:
        """Remove all that is left under the old name, and free it."""
        old, reading = change.old, as_read(change.old)

        def finish(pipe: Any) -> None:
            fields = (field.decode() for field in pipe.hkeys(keys.USERS))
            holders = [field for field in fields if as_read(field) == reading]
            pipe.multi()
            for bot, _ in _bot_pairs(change):
                for version in self._bots.versions(bot):
                    self._bots.index(pipe, replace(version, state=VersionState.DELETED))
                    pipe.delete(keys.remote(version.reference, "connection"))
                pipe.delete(*(keys.bot(bot, part) for part in self._parts_of(bot)))
            pipe.delete(keys.usage(old), keys.stored(old), keys.released(old))
            pipe.delete(*(keys.experiments(old, part) for part in ("all", "running")))
            pipe.delete(*(keys.rate(old, kind) for kind in _RATES))
            pipe.hdel(keys.USER_NAMES, reading)
            if holders:
                pipe.hset(keys.USER_NAMES, reading, holders[0])
            pipe.hdel(keys.NAME_CHANGES, change.id)

        self.step(change, finish, keys.USERS)


def _bot_pairs(change: NameChange) -> list[tuple[str, str]]:
    return [(f"{change.old}/{old}", f"{change.new}/{new}") for old, new in change.bots.items()]


def _edited(stored: Sequence[bytes], start: int, edit: EditLine) -> list[tuple[int, bytes]]:
    """The lines that change, with their places."""
    lines = ((index, _decode_entry(raw)) for index, raw in enumerate(stored, start))
    return [(index, encode(new)) for index, line in lines if (new := edit(line)) != line]
