"""A game that gives way or is stopped loses no thinking and no log, and gains its bots nothing."""

import contextlib

import pytest

from tests.bots.running import bot, play
from tests.sharing.people import friendly
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import wait_for
from turnhall.client import Refused
from turnhall.v1 import bots_pb2, referee_pb2, tournaments_pb2, work_pb2
from turnhall_workers.play import GiveWay

DAY_MS = 24 * 3600 * 1000

HANGS_ON_THE_SECOND_MOVE = b"""import json, sys, time
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print("asked", file=sys.stderr, flush=True)
        time.sleep(999 * len(message["turn"]["moves"]))
        print(message["turn"]["dots"]["free"][0], flush=True)
"""


class Stopped(Exception):
    pass


@pytest.fixture(scope="module")
def hall(tmp_path_factory, shared_redis):
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis, workers=1) as running:
        yield running


def seen(hall, match_id):
    return hall.client().referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id)).match


def has_moves(hall, match_id):
    with contextlib.suppress(Refused):
        return seen(hall, match_id).rulings


def cancel(hall, match_id):
    hall.client().referee.CancelMatch(referee_pb2.CancelMatchRequest(match_id=match_id))


def is_busy(hall):
    workers = hall.client().hall.ListWorkers(work_pb2.ListWorkersRequest()).workers
    return any(worker.work for worker in workers)


def test_a_game_gives_way_only_once_the_move_is_made(plain):
    played = play(plain, bot("logs_its_process", 0.2), give_way=lambda: GiveWay.AFTER_MOVE)
    assert [(move.move, move.forfeit) for move in played.moves] == [("a1-b1", "")]
    assert played.end.state.outcome is None and played.end.logs[0]


def test_a_resumed_game_gets_a_process_that_has_not_seen_the_position(pool):
    thinker, history, names = bot("logs_its_process"), [], set()
    for _ in range(3):
        played = play(pool, thinker, thinker, history=history, give_way=lambda: GiveWay.AFTER_MOVE)
        history = history + played.moves
        names.add(b"".join(played.end.logs))
    assert len(history) == len(names) == 3


def test_a_move_that_waits_for_its_pace_outlives_a_stop(plain):
    moves, logs, lines = [], [], []

    def tick():
        if b"a1-b1" in lines:
            raise Stopped

    options = {"moves": moves, "on_abandon": logs.extend, "on_line": lambda *a: lines.append(a[2])}
    with pytest.raises(Stopped):
        play(plain, bot("logs_its_process", 0), pace_ms=DAY_MS, tick=tick, **options)
    assert [move.move for move in moves] == ["a1-b1"]
    assert [bool(log) for log in logs] == [True, False]


def test_a_tournament_takes_the_only_slot_from_a_long_friendly(hall):
    match = friendly(hall.client(), pace_ms=DAY_MS)
    wait_for(lambda: is_busy(hall), "the friendly")
    assert hall.finish(hall.create(), seconds=60).tournament.games == 2
    shown = seen(hall, match)
    assert shown.rulings and shown.workers and not shown.HasField("outcome")
    cancel(hall, match)
    wait_for(lambda: not is_busy(hall), "the slot to be free")


def test_a_pause_in_mid_move_keeps_the_logs(hall):
    upload = bots_pb2.SubmitBotRequest(
        file_name="hangs.py", chunk=HANGS_ON_THE_SECOND_MOVE, unchecked=True
    )
    reference = hall.client().bots.SubmitBot(iter([upload])).version.reference
    cup = hall.create([reference] * 2, clock={"move_time_ms": 600_000})
    wait_for(lambda: has_moves(hall, f"{cup}-0"), "the first move")
    hall.change(cup, "pause")
    wait_for(lambda: not is_busy(hall), "the slot to be free")
    cancel(hall, f"{cup}-0")
    hall.change(cup, "cancel")
    logs = hall.client().bots.GetLogs(bots_pb2.GetLogsRequest(match_id=f"{cup}-0")).logs
    assert [log.log for log in logs] == ["asked\n"] * 2


def test_a_record_has_each_moves_processor_time(hall):
    source = b"""import time
from turnhall.sdk import run
def choose(turn):
    until = time.process_time() + 0.06
    while time.process_time() < until:
        pass
    return turn.legal_moves()[0]
run(choose)
"""
    upload = bots_pb2.SubmitBotRequest(file_name="busy.py", chunk=source, unchecked=True)
    reference = hall.client().bots.SubmitBot(iter([upload])).version.reference
    cup = hall.create([reference] * 2, options='{"size": "2x2"}')
    hall.finish(cup)
    moves = [move for game in hall.exported(cup) for move in game.record.moves]
    assert sum(move.cpu_ms for move in moves) > 30 * len(moves) > 0


def test_a_withdrawal_reaches_the_game_in_play(hall):
    cup = hall.create(pace_ms=DAY_MS)
    wait_for(lambda: is_busy(hall), "the first game")
    request = tournaments_pb2.WithdrawBotRequest(tournament_id=cup, bot="house:greedy")
    hall.client().tournaments.WithdrawBot(request)
    assert hall.finish(cup, seconds=60).tournament.games == 2
