"""Processes serve many games, and nothing of them is left afterwards."""

import gc
import subprocess
import sys
import weakref

import psutil
import pytest

from tests.bots.running import BEHAVES, SMALL, bot, descendants, is_gone, play, wait_until
from turnhall_workers.play import BotPool, PipedSeat
from turnhall_workers.sandbox import Limits, SandboxError


@pytest.fixture(autouse=True)
def _no_garbage():
    """Earlier tests' connections would otherwise close while descriptors are being counted."""
    gc.collect()


@pytest.fixture
def pool_of(plain, monkeypatch):
    def made(memory_mb):
        monkeypatch.setenv("TURNHALL_LIMIT_IDLE_BOTS_MB", str(memory_mb))
        return BotPool(plain.sandbox)

    return made


def open_descriptors():
    # Or an earlier test's garbage may close one of its own meanwhile.
    gc.collect()
    return psutil.Process().num_fds()


def test_processes_and_descriptors_are_flat_over_500_games(pool):
    play(pool, bot("will_not_leave"))
    processes, descriptors = descendants(), open_descriptors()
    for number in range(500):
        if number % 100 == 0:
            assert play(pool, bot("exits_mid_move")).forfeits == [(0, "crash")]
        assert play(pool, bot("will_not_leave")).forfeits == []
    assert descendants() == processes
    # One that an earlier test left may be collected meanwhile.
    assert open_descriptors() <= descriptors


def test_closing_ends_a_bot_that_will_not_leave_and_its_children(pool):
    before, descriptors = descendants(), open_descriptors()
    play(pool, bot("will_not_leave"))
    started = descendants() - before
    assert [process.name() for process in started].count("sleep") == 2
    pool.close()
    wait_until(lambda: all(map(is_gone, started)))
    assert open_descriptors() <= descriptors


@pytest.mark.parametrize("disabled", [False, True])
def test_nothing_outlives_a_killed_worker(request, disabled):
    if not disabled:
        request.getfixturevalue("sandbox")
    script = (
        "from tests.bots.running import *; from turnhall_workers.play import BotPool\n"
        "from turnhall_workers.sandbox import Sandbox\n"
        "show = lambda seat, to_bot, line: b'turn' in line and print('asked', flush=True)\n"
        f"play(BotPool(Sandbox.detect({disabled})), bot('never_answers'), bot('will_not_leave'),"
        " on_line=show)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as worker:
        assert worker.stdout.readline() == b"asked\n"
        started = descendants(psutil.Process(worker.pid))
        assert [process.name() for process in started].count("sleep") == 2
        worker.kill()
    wait_until(lambda: all(map(is_gone, started)))


def test_only_equal_keys_share_a_process(plain):
    def processes_after(key):
        play(plain, PipedSeat(plain, key, BEHAVES, Limits(), SMALL), None)
        return descendants()

    first = processes_after("seat 0")
    assert processes_after("seat 0") == first
    assert processes_after("seat 1") > first


def test_a_bot_can_meet_itself_under_one_key(plain):
    played = play(plain, BEHAVES, BEHAVES)
    assert (len(played.moves), played.forfeits) == (7, [])


def test_a_process_is_not_reused_under_other_limits(plain):
    play(plain, BEHAVES, None)
    first = descendants()
    play(plain, BEHAVES, None, limits=Limits(memory_mb=100))
    assert descendants() > first


def test_the_process_that_waited_longest_is_ended(pool_of):
    with pool_of(1) as pool:
        started = {}
        for key in "abacde":
            before = descendants()
            play(pool, PipedSeat(pool, key, BEHAVES, Limits(), SMALL), None)
            started.setdefault(key, descendants() - before)
        gone = {key for key, processes in started.items() if all(map(is_gone, processes))}
        assert gone == {"b"}


def test_the_pool_keeps_as_many_as_its_memory_holds(pool_of):
    def kept_of(count, memory_mb):
        with pool_of(memory_mb) as pool:
            for key in range(count):
                play(pool, PipedSeat(pool, key, BEHAVES, Limits(), SMALL), None)
            return dict(pool.idle_sizes())

    assert list(kept_of(20, 1024)) == list(range(20))
    few = kept_of(20, 60)
    assert list(few) == list(range(20 - len(few), 20))
    assert 1 - 1.5 * max(few.values()) < sum(few.values()) <= 1
    # Both bots of a word game, in both seats.
    assert list(kept_of(6, 1)) == [2, 3, 4, 5]


def test_memory_that_a_bot_takes_in_a_short_move_counts_in_the_pool(pool_of):
    # With a high limit it is seldom sampled.
    with pool_of(100) as pool:
        play(pool, BEHAVES, bot("takes_memory", "heap", 12), limits=Limits(memory_mb=2000))
        shares = dict(pool.idle_sizes())
    assert shares["takes_memory"] - shares["behaves"] > 0.12


def test_a_bot_stays_awake_for_its_next_game_and_no_longer(plain):
    with BotPool(plain.sandbox) as pool:
        seat = PipedSeat(pool, "key", BEHAVES, Limits(), SMALL)
        with pool.between_games():
            play(pool, seat, None)
            [process] = [pipes.process for pipes in pool._idle]
            assert not process.suspended
            # As when its rival is slow to get ready.
            seat.suspend()
            assert process.suspended
            play(pool, seat, None)
            assert not process.suspended
        assert process.suspended


def test_idle_processes_make_room_when_the_machine_can_start_no_more(plain, monkeypatch):
    with BotPool(plain.sandbox) as pool:
        spawn = pool.sandbox.spawn

        def spawn_at_most_six(*arguments):
            if len(list(pool.idle_sizes())) >= 6:
                raise SandboxError("No space left on device")
            return spawn(*arguments)

        monkeypatch.setattr(pool.sandbox, "spawn", spawn_at_most_six)
        for key in range(7):
            assert play(pool, PipedSeat(pool, key, BEHAVES, Limits(), SMALL), None).forfeits == []
        assert [key for key, _ in pool.idle_sizes()] == [3, 4, 5, 6]


@pytest.mark.parametrize("name", ["chatters_between_games", "exits_after_a_game"])
def test_what_a_bot_does_between_games_changes_no_game(pool, name):
    games = [play(pool, BEHAVES, bot(name)) for _ in range(5)]
    assert [game.forfeits for game in games] == [[]] * 5
    assert len({tuple(move.move for move in game.moves) for game in games}) == 1


def test_a_bot_that_hangs_after_a_game_is_waited_for_only_once(plain):
    limits, starts = Limits(start_time_ms=1500), []

    def note(seat, to_bot, line):
        starts.extend([line] if seat == 0 and b'"start"' in line else [])

    for _ in range(4):
        assert play(plain, bot("hangs_after_a_game"), limits=limits, on_line=note).forfeits == []
    assert len(starts) == 5


def test_a_seat_does_not_keep_its_caller_alive(pool):
    """A worker collects garbage seldom, and its caller holds the games of a whole run."""

    class Caller:
        def tick(self):
            pass

    caller = Caller()
    seats = [PipedSeat(pool, number, BEHAVES, Limits(), SMALL) for number in range(2)]
    assert play(pool, *seats, tick=caller.tick, give_way=caller.tick).forfeits == []
    reference = weakref.ref(caller)
    del caller
    assert reference() is None
