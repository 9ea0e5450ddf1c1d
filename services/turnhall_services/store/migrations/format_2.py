"""From format 1: shares of the slots, private experiments, and who holds each file."""

from collections.abc import Iterator

from msgspec.structs import replace

from turnhall.files.user_names import as_read
from turnhall.tournaments.plan import ROUND_ROBIN
from turnhall_services.store import Store, keys
from turnhall_services.store.accounts import folded
from turnhall_services.store.documents import Event, EventState, Role, Tournament, Version, encode
from turnhall_services.store.files import Shelf
from turnhall_services.store.storage import FILE_HASH
from turnhall_services.store.tournaments import bots_in, line_of, list_of, write_document

_PAGE = 1000


def steps(store: Store) -> Iterator[None]:
    """Yields after each small piece of work."""
    client, public = store.connection.redis, set[str]()
    for key in client.scan_iter(keys.tournament("*", "document"), count=_PAGE):
        if event := store.tournaments.event(key.decode().split(":")[2]):
            _upgrade_event(store, event)
            if isinstance(event, Tournament) and not event.entrants_only:
                public.update(entry.reference for entry in event.entries)
                public.update(e.version.reference for e in event.entrants if e.version)
        yield
    _return_leases(store)
    yield from index_names(store)
    for bot in client.zrange(keys.BOTS, 0, -1):
        for version in store.bots.versions(bot.decode()):
            is_private = version.unchecked and version.reference not in public
            _upgrade_version(store, replace(version, private=is_private))
        yield
    for shelf in (Shelf.BUNDLES, Shelf.RULESETS):
        for name in filter(FILE_HASH.fullmatch, store.files.names(shelf)):
            store.storage.spare([f"{shelf}/{name}"])
            yield
    client.delete("th:runnable", "th:served", "th:checks")


def index_names(store: Store) -> Iterator[None]:
    """Of users whose names read the same, each is still found by their exact name."""
    for user in store.accounts.all():
        store.connection.redis.hsetnx(keys.USER_NAMES, as_read(user.name), folded(user.name))
        yield


def _upgrade_event(store: Store, event: Event) -> None:
    client = store.connection.redis
    store.storage.hold(event)
    pipe = client.pipeline()
    if isinstance(event, Tournament):
        listed_under = bots_in(event)
        if event.rated and event.entrants_only:
            _take_off_leaderboard(store, event)
        if _was_comparison(store, event):
            event.experiment = True
            write_document(pipe, event)
            # Its time starts now, so that an upgrade deletes nothing.
            pipe.zadd(keys.EXPERIMENTS, {event.id: store.now_ms()})
            if event.state is EventState.RUNNING:
                pipe.sadd(keys.experiments(event.organizer, "running"), event.id)
        pipe.zadd(list_of(event), {event.id: event.created_ms})
        for bot in listed_under:
            pipe.zrem(keys.bot(bot, "tournaments"), event.id)
        for bot in bots_in(event):
            pipe.zadd(keys.bot(bot, "tournaments"), {event.id: event.created_ms})
    # A finished friendly match is left alone, with its time to live.
    if client.ttl(keys.tournament(event.id)) == -1:
        pipe.hset(keys.tournament(event.id), mapping=line_of(event))
        store.connection.script("offer")(event.id, pipe=pipe)
    pipe.execute()


def _was_comparison(store: Store, tournament: Tournament) -> bool:
    user = store.accounts.get(tournament.organizer)
    formats = [stage.format for stage in tournament.plan.stages]
    is_private = tournament.entrants_only and not (tournament.rated or tournament.open_entry)
    is_compare = tournament.name == "compare" or (user is not None and user.role is Role.AUTHOR)
    return is_private and is_compare and formats == [ROUND_ROBIN]


def _take_off_leaderboard(store: Store, tournament: Tournament) -> None:
    """Format 1 rated a tournament for its entrants only on the public leaderboard."""
    client, ruleset = store.connection.redis, tournament.ruleset
    rated = keys.ruleset(ruleset.id, "tournaments")
    if not client.sismember(rated, tournament.id):
        return
    pipe = client.pipeline()
    pipe.hdel(keys.tournament(tournament.id), "rated").srem(rated, tournament.id)
    pipe.hincrby(
        keys.RULESET_GAMES, ruleset.id, -client.llen(keys.tournament(tournament.id, "results"))
    )
    pipe.delete(keys.view(f"leaderboard:{ruleset.id}"))
    # Their charts tell of its games. The leaderboard's next refresh begins them again.
    for version in filter(None, (entrant.version for entrant in tournament.entrants)):
        pipe.delete(keys.bot(version.bot, f"history:{ruleset.id}"))
    if client.scard(rated) == 1:
        pipe.hdel(keys.RULESETS, ruleset.id).hdel(keys.RULESET_GAMES, ruleset.id)
        for name, ruleset_id in store.leaderboards.ids_by_name().items():
            if ruleset_id == ruleset.id:
                pipe.hdel(keys.RULESET_NAMES, name)
    pipe.execute()


def _return_leases(store: Store) -> None:
    """Their holders are workers of the old release, which have been stopped."""
    client = store.connection.redis
    for token in client.zrange(keys.LEASES, 0, -1):
        lease = keys.lease(token.decode())
        event_id = client.hget(lease, "tournament")
        if share := event_id and client.hget(keys.tournament(event_id.decode()), "share"):
            client.hset(lease, mapping={"share": share, "charged": store.now_ms()})
        else:
            client.pipeline().delete(lease).zrem(keys.LEASES, token).execute()
    store.leases.release_all()


def _upgrade_version(store: Store, version: Version) -> None:
    """Format 1 didn't note who brought a word list, so only bundles are charged for again."""
    if not version.remote:
        sizes = {f"{Shelf.BUNDLES}/{version.content_hash}": version.size}
        store.storage.charge(version.owner, sizes, lambda *_: None)
        store.storage.hold(version)
    pipe = store.connection.redis.pipeline()
    pipe.lset(keys.bot(version.bot, "versions"), version.number - 1, encode(version))
    pipe.hdel(keys.usage(version.owner), "bytes")
    store.bots.index(pipe, version)
    pipe.execute()
