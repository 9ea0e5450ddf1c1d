"""From format 1: ended tournaments await archiving. Even an archived one has its results left."""

from collections.abc import Iterator

from turnhall_services.store import Store, keys


def steps(store: Store) -> Iterator[None]:
    """Yields after each small piece of work."""
    client = store.connection.redis
    for raw, _ in client.zscan_iter(keys.TOURNAMENTS, count=1000):
        if (event := store.tournaments.event(raw.decode())) and event.state.is_over:
            # Its time starts now, so that an upgrade moves nothing.
            client.zadd(keys.UNARCHIVED, {event.id: store.now_ms()})
        yield
