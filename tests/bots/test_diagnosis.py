"""A forfeit's diagnosis comes from what the bot did, and not from the words of its detail."""

import pytest

from tests.bots.running import SMALL, bot, play, python
from turnhall.matches.clock import Clock
from turnhall_workers.builds.advice import advice
from turnhall_workers.play import PipedSeat
from turnhall_workers.play.faults import Diagnosis, Silence
from turnhall_workers.sandbox import Limits


def diagnosed(pool, program, start_time_ms=10_000, **options):
    seat = PipedSeat(pool, "key", program, Limits(start_time_ms=start_time_ms), SMALL)
    played = play(pool, seat, None, **options)
    return seat.diagnosis, played.detail


@pytest.mark.parametrize(
    ("name", "diagnosis"),
    [
        ("exits_mid_move", Diagnosis("crash", False, None, 3)),
        ("cannot_start", Diagnosis("crash", True, None, 1)),
        ("prints_banner", Diagnosis("bad_output", True, None, None)),
        ("plays_illegally", Diagnosis("illegal_move", False, None, None)),
    ],
)
def test_it_names_the_fault_behind_a_forfeit(plain, name, diagnosis):
    assert diagnosed(plain, bot(name))[0] == diagnosis


def test_a_timeout_says_what_the_bot_was_doing(plain):
    diagnosis, _ = diagnosed(plain, bot("never_flushes"), start_time_ms=500)
    assert diagnosis == Diagnosis("timeout", True, Silence.NOT_FLUSHED, None)


def test_a_bots_own_words_do_not_choose_the_advice(plain):
    code = "import os, time; os.write(1, b'ready\\nengine exited with status 0'); time.sleep(99)"
    program = python("-c", code)
    diagnosis, detail = diagnosed(plain, program, clock=Clock(200))
    assert "exited with status 0" in detail
    assert diagnosis.silence is Silence.NO_LINE_BREAK
    assert advice(diagnosis, "", program) == ""
