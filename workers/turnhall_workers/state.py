"""What a worker's parent process and its slots share."""

import ctypes
import logging
import multiprocessing
import os
import signal
import time
from functools import partial

from turnhall.errors import InputError, TurnhallError
from turnhall_workers.pulse import Pulse
from turnhall_workers.settings import WorkerSettings
from turnhall_workers.slot import Slot

log = logging.getLogger(__name__)

_MAX_REFUSAL_BYTES = 2000


class WorkerState:
    """It is made before the children fork."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._parent = os.getpid()
        self.slot: Slot | None = None
        self.pulse = Pulse(settings.slots, has_broker=bool(settings.redis_url))
        self._draining_since = multiprocessing.RawValue(ctypes.c_double, 0.0)
        self._refusal = multiprocessing.RawArray(ctypes.c_char, _MAX_REFUSAL_BYTES + 1)

    def start_child(self, index: int) -> None:
        """A child that replaces a dead one gets its index."""
        is_well = partial(self.pulse.slot_is_well, index)
        try:
            self.slot = Slot(
                self._settings, lambda: self._draining_since.value, self._give_up, is_well
            )
        except (TurnhallError, OSError) as error:
            # Celery would only log it, and then fail each task.
            self._give_up(f"this worker can't start: {error}")

    def end_child(self, **_: object) -> None:
        if self.slot:
            self.slot.close()

    def drain(self, **_: object) -> None:
        self._draining_since.value = time.monotonic()
        log.info("draining", extra={"worker": self._settings.name})

    def work(self) -> None:
        if self.slot:
            self.slot.work()

    @property
    def is_draining(self) -> bool:
        return bool(self._draining_since.value)

    def raise_refusal(self) -> None:
        if self._refusal.value:
            raise InputError(self._refusal.value.decode(errors="replace"))

    def _give_up(self, refusal: str) -> None:
        if not self._refusal.value:
            self._refusal.value = refusal.encode()[:_MAX_REFUSAL_BYTES]
            os.kill(self._parent, signal.SIGTERM)
