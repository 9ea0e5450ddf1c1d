"""Submitted bots in sandboxed tournaments, and what their authors can learn afterwards."""

import json
import re
import socket
from collections import defaultdict

import pytest

from tests.submitting.authors import MISBEHAVING, SMALL_BOARD
from tests.support.processes import run_cli
from tests.support.starters import TOOLS
from turnhall.bots.starters import SOURCE_FILES, starter_files
from turnhall.games.registry import installed_games
from turnhall.v1 import work_pb2
from turnhall.v1.bot_protocol_pb2 import Clock
from turnhall_workers.builds.toolbox import find_tool

pytestmark = pytest.mark.usefixtures("sandboxed")

UNHURRIED = Clock(move_time_ms=10_000)

NAMES_ITS_PROCESS = """
import json, secrets, sys

process = secrets.token_hex(8)
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print(process, file=sys.stderr, flush=True)
        print("ready", flush=True)
    elif "turn" in message:
        print("pass", flush=True)
"""
LOGS_ITS_CLOCK = """
import json, sys, time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["time_ms"], file=sys.stderr, flush=True)
        time.sleep(float(sys.argv[1]))
        print(message["turn"]["dots"]["free"][0], flush=True)
"""


def with_arguments(source, *arguments):
    command = json.dumps(["python", "bot.py", *map(str, arguments)])
    return {"bot.toml": f"run = {command}", "bot.py": source}


@pytest.mark.parametrize("language", SOURCE_FILES)
def test_the_starters_are_submitted_and_finish_a_tournament(hall, author, language, lacking):
    if find_tool(TOOLS[language]) is None:
        lacking(f"{TOOLS[language]} is not installed")
    bots = {
        name: author.upload(name, starter_files(name, game.rulesets[0], language))
        for name, game in installed_games().items()
    }
    for game, bot in bots.items():
        assert author.passed(bot).games == [game]
    cups = [
        hall.create(
            [bot, "house:random"], installed_games()[game].rulesets[0], clock=UNHURRIED, seed="1"
        )
        for game, bot in bots.items()
    ]
    for cup in cups:
        rows = hall.finish(cup).standings.rows
        assert [(row.played, dict(row.forfeits)) for row in rows] == [(2, {}), (2, {})]
    [worker] = author.client.hall.ListWorkers(work_pb2.ListWorkersRequest()).workers
    assert worker.sandbox


def test_misbehaving_bots_are_stopped_and_the_tournament_ends_normally(hall, author):
    secret = hall.folder / "left-by-the-test.txt"
    secret.write_text("the data folder's secret")
    secret.chmod(0o644)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        expected = {
            "behaves": ((), "", ""),
            "reads_file": ((secret,), "crash", "FileNotFoundError"),
            "connects": ((listener.getsockname()[1],), "crash", "ConnectionRefusedError"),
            "forks": ((), "crash", "BlockingIOError"),
            "fills_tmp": ((), "crash", "No space left"),
            "takes_memory": (("children", 300), "memory", "200 MB"),
            "exits_mid_move": ((), "crash", "status 3"),
            "never_answers": ((), "timeout", "no answer in 3000 ms"),
            "plays_illegally": ((), "illegal_move", '"a1-b2" is refused'),
            "prints_debug": ((), "bad_output", "no move"),
            "cannot_start": ((), "no_start", "exited"),
        }
        # Unchecked, as a bot that behaves for its check and not afterwards would be.
        bots = {
            author.upload(
                name,
                with_arguments((MISBEHAVING / f"{name}.py").read_text(), *arguments),
                unchecked=True,
            ): name
            for name, (arguments, _, _) in expected.items()
        }
        cup = hall.create(
            ["house:random", *bots],
            format="gauntlet",
            options=SMALL_BOARD,
            clock=Clock(move_time_ms=3000),
            pace_ms=20,
            memory_mb=200,
        )
        rows = hall.finish(cup).standings.rows
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {bots[r.player.bot]: dict(r.forfeits) for r in rows if r.player.bot in bots} == {
        name: {cause: 2} if cause else {} for name, (_, cause, _) in expected.items()
    }
    matches = hall.exported(cup)
    assert len(matches) == 2 * len(expected)
    for match in matches:
        [log] = author.logs(match.summary.id)
        _, cause, words = expected[bots[log.player.bot]]
        assert log.forfeit == cause
        assert words in log.detail
        assert secret.read_text() not in log.log


def test_an_author_finds_out_why_a_bot_lost(hall, author, rival):
    source = (MISBEHAVING / "exits_mid_move.py").read_text().replace("out of", "\x1b[2Jout of")
    bot = author.upload("quitter.py", source, unchecked=True)
    hall.finish(hall.create([bot, "house:random"], options=SMALL_BOARD))

    history = author.json("bot", "logs", "quitter")
    assert [(game["result"], game["forfeit"]) for game in history["matches"]] == 2 * [
        ("loss", "crash")
    ]
    listed = author.cli("bot", "logs", bot, "--lost").stdout
    assert "it exited with status 3" in listed
    [match] = re.findall(r"turnhall bot logs (\S+)", listed)
    told = author.cli("bot", "logs", match).stdout
    assert "out of ideas" in told
    assert "(crash): it exited with status 3" in told
    assert "\x1b" not in told + listed
    public = rival.json("bot", "logs", bot)["forfeits"]
    assert [(game["forfeit"], game["detail"]) for game in public] == 2 * [("crash", "")]

    author.write("printed.toml", rival.cli("bot", "record", match).stdout)
    author.cli("bot", "record", match, "--out", "saved.json")
    verified = run_cli("verify", "printed.toml", "saved.json", "--json", cwd=author.folder)
    assert [json.loads(line)["finished"] for line in verified.stdout.splitlines()] == [True, True]


def test_no_process_serves_both_games_of_a_word_deal(hall, author):
    bot = author.upload("remembers.py", NAMES_ITS_PROCESS, unchecked=True)
    hall.finish(cup := hall.create([bot, "house:random"], "krestoslovitsa", games=12, seed="1"))
    processes = defaultdict(list)
    for match in hall.exported(cup):
        [log] = author.logs(match.summary.id)
        processes[match.record.key].append(log.log.strip())
    assert [len(set(pair)) for pair in processes.values()] == 6 * [2]
    assert len({process for pair in processes.values() for process in pair}) < 12, "none was reused"


def test_a_bank_runs_down_and_gains_its_increment(hall, author):
    quick = author.upload("quick", with_arguments(LOGS_ITS_CLOCK, 0.01), unchecked=True)
    slow = author.upload("slow", with_arguments(LOGS_ITS_CLOCK, 0.6), unchecked=True)
    hall.finish(cup := hall.create([quick, slow], clock=Clock(bank_ms=1000, increment_ms=200)))
    for match in hall.exported(cup):
        logs = {log.player.bot: log for log in author.logs(match.summary.id)}
        assert (logs[quick].forfeit, logs[slow].forfeit) == ("", "timeout")
        for log in logs.values():
            banks = [1000]
            for move in match.record.moves:
                if move.seat == log.seat:
                    banks.append(max(0, banks[-1] - move.time_ms) + 200)
            assert list(map(int, log.log.split())) == banks[:-1]
