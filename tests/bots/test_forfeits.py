"""What a bot does wrong costs it the game, with the right cause and words that help."""

import random
import time

import pytest

from tests.bots.running import BEHAVES, bot, descendants, dots, play, python
from turnhall.matches.clock import GRACE_MS, Clock
from turnhall_workers.play import ForfeitedSeat, PipedSeat
from turnhall_workers.sandbox import Limits, Program

SHORT = Clock(move_time_ms=150)


@pytest.mark.parametrize(
    ("name", "cause", "words"),
    [
        ("exits_mid_move", "crash", "exited with status 3. Its log ends:\nout of ideas"),
        ("exits_leaving_a_child", "crash", "exited with status 3"),
        ("kills_itself", "crash", "SIGTERM"),
        ("prints_debug", "bad_output", '"thinking hard"'),
        ("prints_bad_utf8", "bad_output", r'"\xf5\xee\xe4"'),
        ("prints_endless_line", "bad_output", 'over 64 KB: "blahblah'),
        ("plays_illegally", "illegal_move", '"a1-b2" is refused (NOT_A_LINE, D1)'),
        ("prints_banner", "no_start", '"MegaBot 3000" where "ready" was due'),
        ("cannot_start", "no_start", "No module named 'no_such_library'"),
    ],
)
def test_a_fault_is_seen_without_waiting_for_the_clock(pool, name, cause, words):
    played = play(pool, bot(name))
    assert played.forfeits == [(0, cause)]
    assert words in played.detail
    assert len(played.detail) < 1000
    assert played.moves[0].move == "resign"
    assert played.moves[0].time_ms < 10_000
    assert played.end.state.outcome.winners == (1,)


def test_a_missing_program_is_the_bots_fault(pool):
    played = play(pool, Program(("./no-such-program",)))
    assert played.forfeits == [(0, "no_start")]
    assert "status 127" in played.detail


@pytest.mark.parametrize(
    ("name", "hint"), [("never_answers", "asleep"), ("prints_endless_blank_lines", "")]
)
def test_no_answer_is_a_timeout_once_the_grace_is_over(pool, name, hint):
    played = play(pool, bot(name), clock=SHORT)
    assert played.forfeits == [(0, "timeout")]
    assert "no answer in 150 ms" in played.detail
    assert hint in played.detail
    assert played.moves[0].time_ms >= 150 + GRACE_MS


def test_a_bot_that_never_flushes_is_told_so(pool):
    played = play(pool, bot("never_flushes"), None, limits=Limits(start_time_ms=300))
    assert played.forfeits == [(0, "no_start")]
    assert "never printed anything: is its output flushed?" in played.detail


def test_an_answer_without_its_line_break_is_pointed_out(pool):
    played = play(pool, bot("recites"), None, name=b"a1-b1".hex(), clock=Clock(500))
    assert played.forfeits == [(0, "timeout")]
    assert '"a1-b1" with no line break' in played.detail


def test_a_late_answer_is_no_move_in_the_next_game(pool):
    before = descendants()
    assert play(pool, bot("answers_late"), None, clock=SHORT).forfeits == [(0, "timeout")]
    assert descendants() == before
    assert play(pool, BEHAVES, bot("answers_late")).forfeits == []


def test_a_bot_that_never_reads_does_not_block_our_write(pool):
    played = play(pool, bot("never_reads"), ruleset=dots("26x26"), clock=Clock(1000))
    assert played.forfeits == [(0, "timeout")]
    assert "isn't reading its input" in played.detail


def test_a_flood_of_log_is_drained_and_capped(pool):
    played = play(pool, bot("floods_log"))
    assert played.forfeits == []
    assert [len(log) for log in played.end.logs] == [64 * 1024, 0]
    assert played.end.logs[0].endswith(b"thinking.\ndone\n")


def test_starting_has_its_own_budget(confined):
    played = play(confined, bot("starts_slowly"), clock=Clock(bank_ms=2000))
    assert played.forfeits == []


def test_a_failed_start_takes_effect_when_the_seat_is_asked(pool):
    played = play(pool, BEHAVES, bot("cannot_start"))
    assert [(move.move, move.forfeit) for move in played.moves] == [
        ("a1-b1", ""),
        ("resign", "no_start"),
    ]
    assert b"no_such_library" in played.end.logs[1]


def test_a_bot_that_keeps_hanging_at_its_start_is_not_waited_for_again(pool):
    limits, lines = Limits(start_time_ms=200), []
    for _ in range(3):
        detail = play(pool, bot("hangs_at_start"), None, limits=limits).detail
        assert detail.startswith('no "ready" in 200 ms')
    other_seating = PipedSeat(pool, "another key", bot("hangs_at_start"), limits, dots("2x3"))
    again = play(pool, other_seating, None, on_line=lambda *line: lines.append(line))
    assert again.forfeits == [(0, "no_start")]
    assert 'no "ready" in 200 ms' in again.detail
    assert lines == []


def test_a_bot_that_keeps_failing_at_once_is_given_up(plain):
    details = [play(plain, bot("cannot_start"), None).detail for _ in range(4)]
    assert "not tried again" not in details[0]
    assert "not tried again" in details[3]
    assert "no_such_library" in details[3]


@pytest.mark.parametrize("failure", ["exit", "sleep 99"])
def test_one_failed_start_costs_one_game(plain, tmp_path, failure):
    script = f"test -e mended || {failure}; echo ready; echo a1-b1; cat"
    program, limits = Program(("sh", "-c", script), tmp_path), Limits(start_time_ms=300)
    assert play(plain, program, None, limits=limits).forfeits == [(0, "no_start")]
    (tmp_path / "mended").touch()
    assert play(plain, program, None, limits=limits).forfeits == []


def test_a_bot_that_closes_its_output_has_crashed(plain):
    closes = python("-c", "import os, time; os.write(1, b'ready\\n'); os.close(1); time.sleep(99)")
    began = time.monotonic()
    played = play(plain, closes, None)
    assert played.forfeits == [(0, "crash")]
    assert "closed its standard output" in played.detail
    assert time.monotonic() - began < 20


def test_a_seat_known_to_be_out_forfeits_on_its_turn(plain):
    played = play(plain, BEHAVES, ForfeitedSeat("no_start", "it didn't build"))
    assert played.forfeits == [(1, "no_start")]
    assert played.detail == "it didn't build"


@pytest.mark.parametrize(("extra", "forfeits"), [(0, []), (1, [(0, "bad_output")])])
def test_a_line_may_have_64_kb_and_no_more(confined, extra, forfeits):
    line = b"a1-b1 #".ljust(64 * 1024 + extra, b"x") + b"\r\n"
    assert play(confined, bot("recites"), None, name=line.hex()).forfeits == forfeits


def test_blank_lines_and_a_trailing_cr_are_ignored(pool):
    line = "\n\r\n  \nB1 - A1 # так надо\r\n".encode()
    (move,) = play(pool, bot("recites"), None, name=line.hex()).moves
    assert (move.move, move.remark, move.forfeit) == ("a1-b1", "так надо", "")


def test_any_line_is_a_move_or_a_forfeit_that_is_safe_to_print(confined):
    chance = random.Random(1)
    pieces = [b"a1-b1", b"a1", b"-", b" #", b"{", b'"dots":', b"\xff", b"\x1b[2J", b"\0", b"9" * 99]
    causes = set()
    for _ in range(25):
        line = b"".join(chance.choices(pieces, k=chance.randint(1, 3))) + b"\n"
        (move,) = play(confined, bot("recites"), None, name=line.hex()).moves
        causes.add(move.forfeit)
        assert not {"\x1b", "\0"} & set(move.detail + move.remark)
    assert {"", "bad_output"} <= causes <= {"", "bad_output", "illegal_move"}
