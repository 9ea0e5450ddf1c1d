"""A bot is charged for its own thinking, and for nothing else."""

import contextlib
import json
import signal
import subprocess
import sys
import time
from itertools import pairwise

import psutil
import pytest

from tests.bots.running import BEHAVES, PYTHON, bot, descendants, dots, is_gone, play, wait_until
from turnhall.matches.clock import Clock
from turnhall_workers.play import RunnerStalled, TimedMove


class Cancelled(Exception):
    pass


def times_sent(pool, *players, **options):
    """Play, and also return the `time_ms` of each turn of seat 0."""
    sent = []

    def note(seat, to_bot, line):
        if seat == 0 and to_bot and "turn" in (message := json.loads(line)):
            sent.append(message["turn"]["time_ms"])

    return play(pool, *players, on_line=note, **options), sent


def spinners_cpu_seconds():
    spinners = [
        each for each in descendants() if not is_gone(each) and "spins.py" in each.cmdline()
    ]
    assert len(spinners) >= 4
    return sum(sum(process.cpu_times()[:2]) for process in spinners)


def cpu_taken_from_opponent(pool, way):
    """The spinners' CPU seconds while their opponent thinks for half a second."""
    marks = []
    players = bot("sleeps", 0.5), bot("spins", way)
    opening = ["a1-b1", "a1-a2"]

    def mark(seat, to_bot, line):
        if seat == 0 and b"start" not in line and b"end" not in line and line != b"ready":
            marks.append(spinners_cpu_seconds())

    played = play(pool, *players, ruleset=dots("2x2"), opening=opening, on_line=mark)
    assert played.forfeits == []
    return marks[1] - marks[0]


@pytest.mark.parametrize("way", ["child", "session", "group", "signals", "timer"])
def test_a_sandboxed_bot_cannot_compute_on_its_opponents_time(confined, one_core, way):
    assert cpu_taken_from_opponent(confined, way) < 0.15


def test_helpers_are_suspended_outside_the_sandbox_too(plain):
    assert cpu_taken_from_opponent(plain, "child") < 0.15


def test_a_bot_waiting_in_the_pool_is_suspended(pool):
    before = descendants()
    play(pool, bot("spins", "child"))
    pythons = [p for p in descendants() - before if p.cmdline()[:1] == [PYTHON]]
    assert len(pythons) == 5
    wait_until(lambda: all(process.status() == psutil.STATUS_STOPPED for process in pythons))


def test_80_percent_of_the_time_is_safe_on_a_shared_core(confined, one_core):
    players = bot("uses_most_of_its_time"), bot("spins")
    played = play(confined, *players, ruleset=dots("2x2"), clock=Clock(800))
    assert played.forfeits == []


def test_an_overrun_within_the_grace_leaves_an_empty_bank_not_a_debt(confined, monkeypatch):
    monkeypatch.setattr("turnhall_workers.play.piped.GRACE_MS", 5000)
    clock = Clock(bank_ms=100)
    played, sent = times_sent(confined, bot("overruns"), None, clock=clock)
    history = [*played.moves, TimedMove(1, "a1-a2", 0)]
    resumed, sent_later = times_sent(confined, bot("overruns"), None, clock=clock, history=history)
    assert played.forfeits == resumed.forfeits == []
    assert (sent, sent_later) == ([100], [0])


def test_a_bank_loses_the_time_used_and_gains_the_increment(plain):
    clock = Clock(bank_ms=20_000, increment_ms=7)
    played, sent = times_sent(plain, bot("sleeps", 0.03), clock=clock)
    used = [move.time_ms for move in played.moves if move.seat == 0]
    assert max(used) >= 25
    assert sent[0] == 20_000
    assert [a - b for a, b in pairwise(sent)] == [spent - 7 for spent in used[:-1]]


def test_time_spent_in_tick_is_not_charged(pool):
    asked = []

    def slow_tick():
        if asked:
            asked.clear()
            time.sleep(1.0)

    def note(seat, to_bot, line):
        asked.extend([line] if b'"turn"' in line else [])

    played = play(pool, bot("sleeps", 0.9), None, clock=Clock(600), tick=slow_tick, on_line=note)
    assert played.forfeits == []
    assert played.moves[0].time_ms < 600


def test_a_machine_that_stands_still_costs_the_bot_nothing(sandbox):
    script = (
        "from tests.bots.running import *; from turnhall_workers.play import BotPool\n"
        "from turnhall_workers.sandbox import Sandbox\n"
        "show = lambda seat, to_bot, line: b'turn' in line and print('asked', flush=True)\n"
        "played = play(BotPool(Sandbox.detect()), bot('sleeps', 0.3), None, clock=Clock(900),"
        " on_line=show)\n"
        "print(played.forfeits)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as runner:
        assert runner.stdout.readline() == b"asked\n"
        everything = [psutil.Process(runner.pid)]
        everything += descendants(everything[0])
        wait_until(lambda: everything[0].status() == psutil.STATUS_SLEEPING)
        for process in everything:
            process.suspend()
        time.sleep(1.3)
        # The runner wakes first, to find its deadline long gone and no answer.
        for process in everything:
            # The game may end before the last is reached.
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()
            time.sleep(0.02)
        assert runner.stdout.read() == b"[]\n"


def test_tick_goes_on_while_a_bot_starts_and_thinks_and_the_pace_waits(confined):
    ticks = []
    players = bot("sleeps", 0.3), None
    began = time.monotonic()
    played = play(confined, *players, pace_ms=600, tick=lambda: ticks.append(time.monotonic()))
    assert time.monotonic() - began >= 0.6
    assert played.moves[0].time_ms < 600
    gaps = sorted(later - earlier for earlier, later in pairwise([began, *ticks]))
    assert len(gaps) >= 8
    assert gaps[len(gaps) // 2] < 0.05


@pytest.mark.parametrize("name", ["never_answers", "hangs_at_start"])
def test_a_cancel_ends_the_thinking_bot_and_leaves_the_pool_usable(pool, name):
    before, ticks, moves = descendants(), iter(range(6)), []

    def tick():
        if next(ticks, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        play(pool, bot(name), None, tick=tick, moves=moves)
    assert moves == []
    assert descendants() == before
    assert play(pool, BEHAVES).forfeits == []


def test_a_sandbox_ended_from_outside_is_no_crash(confined):
    before, moves = set(psutil.Process().children()), []

    def stop_the_sandbox(seat, to_bot, line):
        if b'"turn"' in line:
            (bubblewrap,) = set(psutil.Process().children()) - before
            bubblewrap.send_signal(signal.SIGTERM)

    with pytest.raises(RunnerStalled):
        play(confined, bot("never_answers"), None, on_line=stop_the_sandbox, moves=moves)
    assert moves == []


def test_a_bot_stopped_together_with_its_worker_is_no_crash(pool):
    before, moves, stopped = descendants(), [], []

    def stop_the_bot(seat, to_bot, line):
        if b'"turn"' in line:
            stopped.extend(p for p in descendants() - before if p.cmdline()[0] == PYTHON)
            stopped[0].terminate()

    def tick():
        if stopped:
            raise Cancelled

    with pytest.raises(Cancelled):
        play(pool, bot("never_answers"), None, on_line=stop_the_bot, tick=tick, moves=moves)
    assert moves == []
