"""A worker that was invited. It never reaches Redis: an idle slot waits at the coordinator."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from multiprocessing.process import BaseProcess

from turnhall_workers.settings import WorkerSettings
from turnhall_workers.state import WorkerState

log = logging.getLogger(__name__)

_LOOK_EVERY_S = 0.2
# Beyond the time to drain, for handing games back.
_LEAVE_S = 15.0


def run_invited(settings: WorkerSettings, metrics: socket.socket | None = None) -> None:
    """Work until SIGTERM, SIGINT or SIGHUP, or until the hall refuses this worker."""
    state, stops = WorkerState(settings), list[int]()
    # The children inherit this, so a Ctrl-C that reaches them all still lets their games end.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: stops.append(received))
    if metrics:
        from turnhall.runtime.monitor import start_monitor

        start_monitor(metrics, state.pulse.problem)
    about = {"worker": settings.name}
    log.info("joining %s, with %d slots", settings.server, settings.slots, extra=about)
    slots = [_start_slot(state, index) for index in range(settings.slots)]
    while not stops:
        time.sleep(_LOOK_EVERY_S)
        for index, slot in enumerate(slots):
            if not (slot.is_alive() or stops):
                log.warning("a slot ended with status %s, and starts again", slot.exitcode)
                slots[index] = _start_slot(state, index)
    state.drain()
    give_up = time.monotonic() + settings.drain_s + _LEAVE_S
    # A second Ctrl-C doesn't wait.
    while any(slot.is_alive() for slot in slots) and time.monotonic() < give_up:
        if stops.count(signal.SIGINT) > 1:
            break
        time.sleep(_LOOK_EVERY_S)
    for slot in slots:
        slot.kill()
        slot.join()
    state.raise_refusal()
    log.info("stopped", extra=about)


def _start_slot(state: WorkerState, index: int) -> BaseProcess:
    slot = multiprocessing.get_context("fork").Process(
        target=_run_slot, args=(state, index, os.getpid())
    )
    slot.start()
    return slot


def _run_slot(state: WorkerState, index: int, parent: int) -> None:
    threading.Thread(target=_drain_if_orphaned, args=(state, parent), daemon=True).start()
    state.start_child(index)
    while state.slot and not state.is_draining:
        state.slot.await_work()
    state.end_child()


def _drain_if_orphaned(state: WorkerState, parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    state.drain()
