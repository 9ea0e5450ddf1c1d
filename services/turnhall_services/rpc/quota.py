"""How much an author may keep in the hall."""

from pathlib import Path

from turnhall.runtime.limits import MB, limit
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import OverLimit
from turnhall_services.store import Store
from turnhall_services.store.files import Shelf


def check_quota(store: Store, caller: Caller, size: int, versions: int = 0) -> None:
    if caller.is_staff:
        return
    used = store.bots.usage(caller.name)
    if used.stored_bytes + size > limit("author_storage_mb") * MB:
        raise OverLimit(
            f"an author may store {limit('author_storage_mb')} MB, and this is past it."
        )
    if used.versions + versions > limit("author_versions"):
        raise OverLimit(f"an author may have {limit('author_versions')} versions of bots in all.")


def keep_ruleset_file(store: Store, caller: Caller, file_hash: str, path: Path) -> None:
    """Whoever brings a file first is charged for it."""
    if not store.files.exists(Shelf.RULESETS, file_hash):
        check_quota(store, caller, path.stat().st_size)
        store.files.write(Shelf.RULESETS, file_hash, path)
        store.bots.charge(caller.name, path.stat().st_size)
