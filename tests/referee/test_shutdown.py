"""Servers that have stopped leave nothing running in their process."""

import threading

from tests.support.assembled_hall import assembled_hall
from tests.support.processes import wait_for


def test_the_thread_that_listens_for_signals_ends(tmp_path, shared_redis):
    before = set(threading.enumerate())
    with assembled_hall(tmp_path, shared_redis, workers=0):
        listening = [each for each in set(threading.enumerate()) - before if each.name == "signals"]
        assert listening
    wait_for(lambda: not any(each.is_alive() for each in listening), "the threads to end")
