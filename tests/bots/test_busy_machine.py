"""Waiting for a core that other programs hold costs a bot nothing, and buys it nothing."""

import subprocess

import pytest

from tests.bots.running import bot, play, python
from turnhall.matches.clock import Clock
from turnhall_workers.play import Overloaded
from turnhall_workers.sandbox import Limits, stopwatch, usage

CLOCK = Clock(move_time_ms=200)


@pytest.fixture
def busy_core(one_core):
    """Two other programs spin on the core, each with a session of its own, as a bot has."""
    spin = ["sh", "-c", "while kill -0 $PPID; do :; done"]
    others = [subprocess.Popen(spin, start_new_session=True) for _ in range(2)]
    yield
    for other in others:
        other.kill()
        other.wait()


def first_move(pool, *arguments, **options):
    return play(pool, bot("computes", *arguments), None, clock=CLOCK, **options)


@pytest.mark.parametrize("way", ["compute", "in_threads", "in_children"])
def test_80_percent_of_the_time_as_processor_time_is_safe(confined, busy_core, way):
    played = first_move(confined, 0.16, way)
    [move] = played.moves
    assert played.forfeits == []
    assert 120 <= move.cpu_ms <= move.time_ms


def test_so_it_is_outside_the_sandbox_and_the_game_is_marked(plain, busy_core):
    played = play(plain, bot("computes", 0.24, "compute"), None, clock=Clock(300))
    assert played.forfeits == [] and played.end.was_overloaded


def test_so_it_is_where_the_kernel_counts_no_waits(confined, busy_core, monkeypatch):
    read = usage.read_proc
    monkeypatch.setattr(usage, "read_proc", lambda path: b"" if "sched" in path else read(path))
    assert first_move(confined, 0.16, "compute").forfeits == []
    assert play(confined, bot("never_answers"), None, clock=CLOCK).forfeits == [(0, "timeout")]


def test_a_start_and_a_build_are_timed_alike(confined, busy_core):
    limits = Limits(start_time_ms=300)
    assert first_move(confined, 0.2, "compute", "at start", limits=limits).forfeits == []
    step = python("-c", "import time\nwhile time.process_time() < 0.2: pass")
    assert confined.sandbox.run_to_end(step, Limits(), 0.35).status == 0


@pytest.mark.parametrize("way", ["compute", "in_threads", "in_children", "in_brief_children"])
def test_too_much_computing_loses_however_it_is_spread(confined, busy_core, way):
    played = first_move(confined, 0.5, way)
    assert played.forfeits == [(0, "timeout")]
    assert "flush" not in played.detail


@pytest.mark.parametrize(("seconds", "way"), [(0.16, "reniced"), (0.08, "then_sleeps")])
def test_waiting_by_choice_is_charged(confined, busy_core, seconds, way):
    assert first_move(confined, seconds, way).forfeits == [(0, "timeout")]


def test_children_that_leave_no_trace_are_not_taken_for_other_programs(
    confined, one_core, monkeypatch
):
    # The core is to count as free, whatever else this machine is running.
    monkeypatch.setattr(stopwatch, "_SHARE_OF_A_FREE_CORE", 0)
    assert first_move(confined, 0.5, "in_unreaped_children").forfeits == [(0, "timeout")]


def test_past_the_bound_on_waiting_nobody_forfeits(confined, busy_core, monkeypatch):
    play(confined, patient := bot("computes", 0.16, "compute"), None)
    monkeypatch.setattr(stopwatch, "_MAX_WALL_FACTOR", 0)
    monkeypatch.setattr(stopwatch, "_MAX_WALL_EXTRA_SECONDS", 0.1)
    with pytest.raises(Overloaded):
        play(confined, patient, None, clock=CLOCK, moves=(moves := []))
    assert moves == []


def test_sleep_is_time_but_not_processor_time(plain):
    played = play(plain, bot("sleeps", 0.3), None)
    assert played.moves[0].cpu_ms < 50 < 200 < played.moves[0].time_ms
