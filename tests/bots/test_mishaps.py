"""A bot that is killed from outside, or whose files are cleaned away, doesn't lose by it."""

import json
import shutil

import pytest

from tests.bots.running import BEHAVES, PYTHON, SMALL, bot, descendants, play, python
from tests.bots.test_interruptions import has_moves
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import wait_for
from turnhall.bots.bundle import pack
from turnhall.client.transfers import submit_bot
from turnhall.matches.clock import Clock
from turnhall_workers.builds import MachineFault, prepare
from turnhall_workers.play import RunnerStalled

KILLS_ITSELF = """import json, os, sys, time
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print("thinking", file=sys.stderr, flush=True)
        time.sleep(float(sys.argv[1]))
        os.kill(os.getpid(), 9)
"""
READS_ITS_FILE = """import json, sys
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        open("book.txt").close()
        print(message["turn"].get("dots", {"free": ["pass"]})["free"][0], flush=True)
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def reader(tmp_path):
    (folder := tmp_path / "reader").mkdir()
    (folder / "bot.py").write_text(READS_ITS_FILE)
    (folder / "book.txt").write_text("openings")
    return folder


def built(folder, sandbox, **options):
    bundle = pack(folder)
    return prepare(bundle.path, bundle.hash, sandbox, trusted=True, **options)


@pytest.mark.parametrize("at_line", [1, 3])
def test_a_killed_bot_is_replaced_and_told_the_whole_game(pool, at_line):
    before, sent = descendants(), []

    def kill(seat, to_bot, line):
        if seat == 0 and to_bot:
            sent.append(json.loads(line))
            if len(sent) == at_line:
                for process in wait_for(lambda: running("sleeps.py")):
                    process.kill()

    def running(name):
        return [p for p in descendants() - before if p.cmdline()[::3][:2] == [PYTHON, name]]

    played = play(pool, bot("sleeps", 0.01), BEHAVES, ruleset=SMALL, on_line=kill)
    assert played.forfeits == [] and played.end.state.outcome
    assert "start" in sent[at_line]
    assert len(sent[at_line + 1]["turn"]["moves"]) == at_line - 1


def test_a_bot_that_kills_itself_gets_one_more_try_with_what_time_is_left(pool):
    offered = []

    def note(seat, to_bot, line):
        offered.extend([json.loads(line)["turn"]["time_ms"]] if b'"turn"' in line else [])

    played = play(pool, python("-c", KILLS_ITSELF, 0.2), None, clock=Clock(9000), on_line=note)
    assert played.forfeits == [(0, "crash")] and "SIGKILL" in played.detail
    assert len(offered) == 2 and offered[1] < 8900
    assert played.moves[0].time_ms > 9000 - offered[1] + 100
    assert played.end.logs[0].count(b"thinking") == 2


@pytest.mark.parametrize("removed", ["builds/*/bot/bot.py", "builds/*/bot/book.txt", "tools/*/*"])
def test_a_build_that_has_lost_a_file_is_made_again(pool, cache, reader, removed):
    built(reader, pool.sandbox)
    next(cache.glob(removed)).unlink()
    assert play(pool, built(reader, pool.sandbox), None).forfeits == []


def test_a_process_whose_files_went_is_not_blamed_even_once_they_are_back(confined, cache, reader):
    def clean(seat, to_bot, line):
        if line == b"ready":
            shutil.rmtree(cache)
            built(reader, confined.sandbox)

    with pytest.raises(RunnerStalled, match="removed from the cache"):
        play(confined, built(reader, confined.sandbox), None, on_line=clean)
    assert play(confined, built(reader, confined.sandbox), None).forfeits == []


def test_a_build_whose_cache_goes_has_not_failed(sandbox, cache, reader):
    (reader / "bot.toml").write_text('build = "sleep 0.1; cat /source/book.txt"\nrun = "true"')
    with pytest.raises(MachineFault):
        built(reader, sandbox, tick=lambda: shutil.rmtree(cache, ignore_errors=True))
    built(reader, sandbox)


def test_a_tournament_outlives_its_workers_cache(sandbox, shared_redis, tmp_path, reader):
    upload, cache = pack(reader).path, tmp_path / "worker-cache"
    with assembled_hall(tmp_path, shared_redis, workers=0) as hall:
        hall.start("worker", "--workers", 1, TURNHALL_CACHE=str(cache))
        version = submit_bot(hall.client(), upload, upload.name, "reader", unchecked=True)
        bots, words = [version.reference, "house:greedy"], '{"words": ["ОМ"]}'
        cup = hall.create(bots, "krestoslovitsa", words, pace_ms=150)
        wait_for(lambda: has_moves(hall, f"{cup}-0"), "a move")
        cache.rename(tmp_path / "bin")
        shutil.rmtree(tmp_path / "bin")
        hall.finish(cup)
        moves = [move for game in hall.exported(cup) for move in game.record.moves]
        assert moves and not any(move.forfeit for move in moves)
