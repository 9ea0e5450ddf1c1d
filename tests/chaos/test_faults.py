"""Whatever is killed, the games and standings are those of an undisturbed run.

`make test-slow` runs the short form. `make chaos` sets CHAOS=full, which also holds each recovery
to its time; CHAOS_SEED picks another order of faults.
"""

import os
import random
import time

import pytest

from tests.chaos import faults
from tests.chaos.events import Event
from tests.chaos.progress import RESUME_WITHIN_S, Progress
from tests.support.processes import wait_for

pytestmark = pytest.mark.slow

SEED = os.environ.get("CHAOS_SEED", "1")

FULL = {
    "round-robin": {"bots": 6, "games": 800},
    "double-elimination": {"bots": 8, "games": 860},
    "swiss": {"bots": 12, "games": 400, "rounds": 5},
}
# Between them, every fault once.
SHORT = {
    "round-robin": ({"bots": 3, "games": 70}, [faults.kill_worker, faults.kill_referee]),
    "double-elimination": (
        {"bots": 4, "games": 30},
        [faults.deliver_tasks_twice, faults.kill_coordinator, faults.kill_workers_child],
    ),
    "swiss": (
        {"bots": 4, "games": 20, "rounds": 3, "game": "krestoslovitsa"},
        [faults.kill_redis, faults.stop_worker_past_its_lease],
    ),
}


def disturb(hall, tournament_id, planned, chance):
    """Bring on each fault once play has resumed after the last. Return the seconds that took."""
    progress, recoveries = Progress(hall.redis_url, tournament_id), []
    for fault in planned:
        wait_for(lambda: progress.has_workers(hall.workers), "both workers")
        wait_for(lambda: progress.is_finished() or progress.begun(), "a game in play")
        if progress.is_finished():
            break
        started = time.monotonic()
        fault(hall, chance, progress)
        recoveries.append((progress.await_recovery(started), fault.__name__))
    return recoveries


def test_the_short_form_has_every_fault():
    assert {fault for _, planned in SHORT.values() for fault in planned} == set(faults.FAULTS)


@pytest.mark.parametrize("format", SHORT)
def test_a_few_faults_change_nothing(cluster, format):
    shape, planned = SHORT[format]
    event = Event(cluster, format=format, **shape)
    cup = event.create()
    assert len(disturb(cluster, cup, planned, random.Random(SEED))) == len(planned)
    event.assert_undisturbed(cup)


if os.environ.get("CHAOS") == "full":

    @pytest.mark.timeout(2400)
    @pytest.mark.parametrize("format", FULL)
    def test_a_hundred_faults_change_nothing(cluster, format):
        chance = random.Random(f"{SEED} {format}")
        planned = [f for _ in range(16) for f in chance.sample(faults.FAULTS, len(faults.FAULTS))]
        event = Event(cluster, format=format, **FULL[format])
        cup = event.create()
        recoveries = disturb(cluster, cup, planned, chance)
        games = event.assert_undisturbed(cup)
        seconds, fault = max(recoveries)
        print(f"{games} games, {len(recoveries)} faults; slowest: {seconds:.1f} s after {fault}")
        assert games >= 10_000 and len(recoveries) >= 100
        assert seconds < RESUME_WITHIN_S
