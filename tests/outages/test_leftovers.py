"""A worker that is stopped or killed leaves no process behind."""

import signal

import pytest

from tests.support.processes import wait_for


@pytest.mark.parametrize("then_terminates", [False, True])
def test_a_hang_up_ends_a_worker(workerless_hall, then_terminates):
    hall = workerless_hall
    worker = hall.start("worker", "--workers", 1)

    def is_listed():
        return any(each.name.endswith(f":{worker.pid}") for each in hall.store.leases.workers())

    wait_for(is_listed, "the worker")
    worker.send_signal(signal.SIGHUP)
    if then_terminates:
        worker.terminate()
    assert worker.wait(60) == 0
    assert not is_listed()
