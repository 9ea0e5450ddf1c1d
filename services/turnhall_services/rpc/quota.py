"""How much an author may keep and run. The store applies each limit in the step that uses it up."""

from collections.abc import Callable
from pathlib import Path

from turnhall.runtime.limits import MB, limit
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, OverLimit
from turnhall_services.store import Store
from turnhall_services.store.files import Shelf
from turnhall_services.store.storage import AdmitBytes

_MAKE_ROOM = "Delete old versions to make room: `turnhall bot delete`."


def admit_bytes(caller: Caller) -> AdmitBytes:
    def admit(total: int, lingering: int) -> None:
        if caller.is_staff:
            return
        if total > (most := limit("author_storage_mb")) * MB:
            raise OverLimit(f"an author may store {most} MB, and this is past it. {_MAKE_ROOM}")
        # Or uploading and deleting in turn would fill the store.
        if total + lingering > 2 * most * MB:
            raise OverLimit(
                f"with the files that you deleted lately, this is past {2 * most} MB. "
                "The hall clears those away within two hours."
            )

    return admit


def admit_version(caller: Caller) -> Callable[[int], None]:
    def admit(others: int) -> None:
        if not caller.is_staff and others >= (most := limit("author_versions")):
            raise OverLimit(f"an author may have {most} versions of bots in all. {_MAKE_ROOM}")

    return admit


def admit_experiment(caller: Caller) -> Callable[[int], None]:
    def admit(others: int) -> None:
        if caller.is_staff or others < (most := limit("author_experiments")):
            return
        if not most:
            raise NotAllowed("this hall has turned comparisons off. Run yours on your own machine.")
        count = "1 comparison" if most == 1 else f"{most} comparisons"
        raise OverLimit(
            f"an author runs at most {count} at once. `turnhall tournament cancel` ends one."
        )

    return admit


def keep_ruleset_file(store: Store, caller: Caller, file_hash: str, path: Path) -> None:
    """Whoever brings a file first is charged for it, until nothing uses it."""
    if not store.storage.has(name := f"{Shelf.RULESETS}/{file_hash}"):
        store.storage.charge(caller.name, {name: path.stat().st_size}, admit_bytes(caller))
        store.storage.keep(name, path)
