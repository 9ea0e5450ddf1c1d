"""Whatever is killed, the games and standings are those of an undisturbed run.

`make test-slow` runs the short form. `make chaos` sets CHAOS=full, which also holds each recovery
to its time; CHAOS_SEED picks another order of faults.
"""

import os
import random
import time
from collections import Counter

import pytest

from tests.chaos import faults
from tests.chaos.events import LOGS, Event
from tests.chaos.progress import RESUME_WITHIN_S, Progress
from tests.support.processes import wait_for

pytestmark = pytest.mark.slow

SEED = os.environ.get("CHAOS_SEED", "1")

FULL = {
    "round-robin": {"format": "round-robin", "bots": 6, "games": 12},
    "single-elimination": {"format": "single-elimination", "bots": 8, "games": 24},
    "double-elimination": {"format": "double-elimination", "bots": 8, "games": 12},
    "swiss": {"format": "swiss", "bots": 12, "games": 6, "rounds": 5},
    "words": {"format": "swiss", "bots": 4, "games": 24, "rounds": 3, "game": "krestoslovitsa"},
}
FAULTS_IN_ALL = 1000
# Long enough that the halls mostly wait, and can run side by side on two cores.
PAUSE_S = 0.02
# Between them, every fault once.
SHORT = {
    "round-robin": (
        {"bots": 3, "games": 8},
        [faults.kill_worker, faults.kill_referee, faults.demote_redis, faults.hang_file_store],
    ),
    "double-elimination": (
        {"bots": 4, "games": 4},
        [
            *(faults.deliver_tasks_twice, faults.kill_coordinator, faults.kill_workers_child),
            *(faults.throttle_file_store, faults.kill_file_store),
        ],
    ),
    "swiss": (
        {"bots": 4, "games": 4, "rounds": 3, "game": "krestoslovitsa"},
        [
            *(faults.kill_redis, faults.stop_worker_past_its_lease),
            *(faults.kill_redis_and_fail_over, faults.drop_file_stores_connections),
        ],
    ),
}


def disturb(hall, tournament_id, planned, chance):
    """Bring on each fault once play has resumed after the last. Return the seconds that took.

    It stops early if the tournament ends.
    """
    progress, recoveries = Progress(hall.redis_url, tournament_id), []
    for fault in planned:
        wait_for(lambda: progress.has_workers(hall.workers), "both workers")
        wait_for(lambda: progress.is_finished() or progress.begun(), "a game in play")
        if progress.is_finished():
            break
        fault(hall, chance, progress)
        recoveries.append((progress.await_recovery(time.monotonic()), fault.__name__))
    return recoveries


def play_through(hall, planned, chance, **shape):
    """Hold one tournament again and again until all faults are done. Each must be as if calm."""
    event, recoveries, games = Event(hall, afterwards=LOGS, **shape), [], 0
    while len(recoveries) < len(planned):
        cup = event.create(PAUSE_S)
        recoveries += disturb(hall, cup, planned[len(recoveries) :], chance)
        games += event.assert_undisturbed(cup)
        print(f"{len(recoveries)} faults, {games} games", flush=True)
    return recoveries


def test_the_short_form_has_every_fault():
    assert {fault for _, planned in SHORT.values() for fault in planned} == set(faults.FAULTS)


@pytest.mark.parametrize("format", SHORT)
def test_a_few_faults_change_nothing(hosted_cluster, format):
    shape, planned = SHORT[format]
    play_through(hosted_cluster, planned, random.Random(SEED), format=format, **shape)


if os.environ.get("CHAOS") == "full":

    @pytest.mark.timeout(5400)
    @pytest.mark.parametrize("name", FULL)
    def test_a_thousand_faults_change_nothing(hosted_cluster, name):
        chance, count = random.Random(f"{SEED} {name}"), FAULTS_IN_ALL // len(FULL)
        rounds = (chance.sample(faults.FAULTS, len(faults.FAULTS)) for _ in range(count))
        planned = [fault for round_ in rounds for fault in round_][:count]
        recoveries = play_through(hosted_cluster, planned, chance, **FULL[name])
        recoveries.sort()
        late = Counter(fault for seconds, fault in recoveries if seconds >= RESUME_WITHIN_S)
        print(f"median recovery {recoveries[count // 2][0]:.1f} s; slowest: {recoveries[-3:]}")
        assert not late
