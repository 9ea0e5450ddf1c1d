"""Fails checks that no worker can do, or one upload could hold up a start or marks for ever."""

import logging

from turnhall.bots import HALL_COULD_NOT_CHECK
from turnhall.bots.needs import needs_text
from turnhall_services.lookup.versions import find_version
from turnhall_services.store import Store
from turnhall_services.store.documents import VersionState, WorkClass
from turnhall_services.store.lines import Line
from turnhall_services.store.needs import lacking

log = logging.getLogger(__name__)

# Long enough to restart the only worker that can, or to install a compiler.
_AWAIT_WORKER_MS = 600_000
_OWNERS_AT_ONCE = 20


class UnmetChecks:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._unmet_since: dict[Line, int] = {}

    def fail_overdue(self) -> None:
        """While the hall has no worker at all, nothing is lacking, and checks wait."""
        store, now_ms = self._store, self._store.now_ms()
        lines = [line for line in store.lines.all() if line.work_class is WorkClass.CHECK]
        workers = store.leases.workers() if lines else []
        unmet = {line: needs for line in lines if (needs := lacking(line.needs, workers))}
        self._unmet_since = {line: self._unmet_since.get(line, now_ms) for line in unmet}
        for line, needs in unmet.items():
            if now_ms - self._unmet_since[line] > _AWAIT_WORKER_MS:
                output = f"{HALL_COULD_NOT_CHECK}: it needs a worker that has {needs_text(needs)}."
                for reference in store.lines.waiting([line], _OWNERS_AT_ONCE)[1]:
                    version = find_version(store, reference)
                    store.bots.settle(version, output, state=VersionState.FAILED)
                    log.warning("%s", output, extra={"bot": reference})
