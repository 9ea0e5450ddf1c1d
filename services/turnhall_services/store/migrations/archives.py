"""From format 1: ended tournaments await archiving. Even an archived one has its results left."""

from collections.abc import Iterator

from turnhall_services.store import Store, keys
from turnhall_services.store.documents import Tournament
from turnhall_services.store.segments import format_1_files


def steps(store: Store) -> Iterator[None]:
    """Yields after each small piece of work."""
    client = store.connection.redis
    for raw, _ in client.zscan_iter(keys.TOURNAMENTS, count=1000):
        if (event := store.tournaments.event(raw.decode())) and event.state.is_over:
            # Its time starts now, so that an upgrade moves nothing.
            client.zadd(keys.UNARCHIVED, {event.id: store.now_ms()})
            if isinstance(event, Tournament) and event.archived:
                done = client.get(keys.tournament(event.id, "done")) or b""
                # For backups. After a correction, nothing else tells which there must be.
                if files := format_1_files(done):
                    client.sadd(keys.tournament(event.id, "format-1-files"), *files)
        yield
