"""Brings a hall that an earlier release stored up to this one's format.

Every step is safe to run again, so a migration that was cut short is finished by the next start.
"""

import logging
from itertools import chain

from turnhall_services.store import Store, keys
from turnhall_services.store.connection import FORMAT_VERSION, UPGRADING
from turnhall_services.store.migrations import archives, format_2

log = logging.getLogger(__name__)

_LOCK_S = 30


def upgrade(store: Store) -> None:
    """Roles that start together take turns, and all but the first find nothing to do."""
    client, current = store.connection.redis, b"%d" % FORMAT_VERSION
    if client.get(keys.FORMAT) == current:
        return
    with client.lock(keys.UPGRADE_LOCK, timeout=_LOCK_S) as lock:
        if client.get(keys.FORMAT) != current:
            log.info("upgrading the hall's data to format %d", FORMAT_VERSION)
            client.set(keys.FORMAT, UPGRADING)
            for _ in chain(format_2.steps(store), archives.steps(store)):
                lock.reacquire()
            client.set(keys.FORMAT, FORMAT_VERSION)
