"""`turnhall bot connect`: bots that stay on their authors' machines."""

import json
import shutil
import subprocess
import venv
from pathlib import Path

import psutil
import pytest

from tests.submitting.authors import BEHAVES, MISBEHAVING, SMALL_BOARD, Author
from tests.support.processes import kill_tree, start_command, wait_for
from turnhall.bots.starters import starter_files
from turnhall.v1.bot_protocol_pb2 import Clock
from turnhall.v1.referee_pb2 import ListLiveMatchesRequest
from turnhall.v1.tournaments_pb2 import WithdrawBotRequest

LISTENS = Path(__file__).with_name("remote_bot.py").read_text()
UNHURRIED = Clock(move_time_ms=60_000)

NEEDS_ITS_MACHINE = """
import os, sys
import private_package, sibling

assert os.environ["CUDA_VISIBLE_DEVICES"] == "1" and "OMP_NUM_THREADS" not in os.environ
assert "TURNHALL_TOKEN" not in os.environ
assert open("weights.bin").read() == "private"
model = b"x" * 60_000_000
"""


class Connection:
    def __init__(self, author, arguments, env):
        own = {"TURNHALL_SERVER": author.hall.address, "TURNHALL_TOKEN": author.token}
        self.process = start_command(
            *("bot", "connect", *arguments, "--json"),
            env=own | env,
            cwd=author.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def event(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def stop(self):
        """Returns what it said on standard error."""
        bots = psutil.Process(self.process.pid).children(recursive=True)
        self.process.terminate()
        said = self.process.communicate(timeout=60)[1]
        assert (self.process.returncode, "Traceback" in said) == (0, False), said
        assert not psutil.wait_procs(bots, timeout=10)[1]
        return said


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    started = []

    def start(author, *arguments, **env):
        started.append(connection := Connection(author, arguments, env))
        connection.bot = connection.event()["reference"]
        return connection

    yield start
    for connection in started:
        kill_tree(connection.process)
        connection.process.stdout.close()
        connection.process.stderr.close()


def heard(folder):
    """The whole lines that each process of `remote_bot.py` has been sent."""
    texts = [file.read_text() for file in folder.glob("heard-*")]
    return [[json.loads(line) for line in text.split("\n")[:-1]] for text in texts]


def thinking(folder):
    return [lines[-1]["turn"] for lines in heard(folder) if lines and "turn" in lines[-1]]


def assert_played_cleanly(hall, cup, games):
    rows = hall.finish(cup).standings.rows
    assert [(row.played, dict(row.forfeits)) for row in rows] == 2 * [(games, {})]


@pytest.mark.parametrize("game, options", [("dots", SMALL_BOARD), ("krestoslovitsa", "")])
def test_it_plays_several_games_at_once_and_is_told_each_move_once(
    hall, author, connect, game, options
):
    folder = author.write("far", {"bot.py": LISTENS, "hold": ""})
    connection = connect(author, "far", "--parallel", 2)
    cup = hall.create([connection.bot, "house:random"], game, options, clock=UNHURRIED)
    wait_for(lambda: len(thinking(folder)) == 2, "two turns at once")
    (folder / "hold").unlink()
    assert_played_cleanly(hall, cup, 2)
    ends = {event["match"]: event["scores"] for event in (connection.event(), connection.event())}
    connection.stop()

    matches = hall.exported(cup)
    assert ends == {match.summary.id: list(match.record.scores) for match in matches}
    told = [
        [move["move"] for line in lines for body in line.values() for move in body.get("moves", [])]
        for lines in heard(folder)
    ]
    played = [[move.move for move in match.record.moves] for match in matches]

    def public(games):
        return sorted([move.partition("exchange")[0] for move in moves] for moves in games)

    assert public(filter(None, told)) == public(played)


@pytest.mark.parametrize("is_paused", [False, True], ids=["running", "paused"])
def test_it_gets_its_waiting_turn_again_after_a_reconnect(hall, author, connect, is_paused):
    folder = author.write("far", {"bot.py": LISTENS, "hold": ""})
    first = connect(author, "far")
    cup = hall.create([first.bot, "house:random"], options=SMALL_BOARD, clock=UNHURRIED)
    [waiting] = wait_for(lambda: thinking(folder), "a turn")
    kill_tree(first.process)
    if is_paused:
        hall.change(cup, "pause")
    assert connect(author, "far").bot == first.bot
    wait_for(lambda: len(thinking(folder)) == 2, "the turn again")
    assert thinking(folder) == [waiting, waiting]
    (folder / "hold").unlink()
    hall.change(cup, "resume")
    assert_played_cleanly(hall, cup, 2)


def test_a_cancelled_game_frees_its_table_and_a_withdrawn_bot_plays_no_more(hall, author, connect):
    folder = author.write("far", {"bot.py": LISTENS, "hold": ""})
    connection = connect(author, "far")
    bots = [connection.bot, "house:random"]
    cancelled = hall.create(bots, options=SMALL_BOARD, clock=UNHURRIED)
    wait_for(lambda: thinking(folder), "a turn")
    hall.change(cancelled, "cancel")
    cup = hall.create(bots, options=SMALL_BOARD, clock=UNHURRIED)
    live = ListLiveMatchesRequest(tournament_id=cup)
    wait_for(lambda: author.client.referee.ListLiveMatches(live).matches, "a game that waits")
    author.client.tournaments.WithdrawBot(WithdrawBotRequest(tournament_id=cup, bot=connection.bot))
    (folder / "hold").unlink()
    assert connection.event()["event"] == "cancelled"
    assert connection.event()["forfeit"] == "withdrawn"
    assert hall.finish(cup).standings.rows[0].player.bot == "house:random"


def test_it_survives_a_restart_of_the_referee(role_hall, tmp_path, connect):
    hall, author = role_hall, Author(role_hall, tmp_path)
    hall.start("worker", "--workers", 1)
    folder = author.write("far", {"bot.py": LISTENS, "hold": ""})
    connection = connect(author, "far")
    cup = hall.create([connection.bot, "house:random"], options=SMALL_BOARD, clock=UNHURRIED)
    wait_for(lambda: thinking(folder), "a turn")
    kill_tree(hall.referee)
    try:
        (folder / "hold").unlink()
        assert connection.process.stderr.readline().startswith("Reconnecting")
    finally:
        hall.referee = hall.start("referee", "--grpc", hall.referee_address)
        hall.await_listening(hall.referee, hall.referee_address)
    assert_played_cleanly(hall, cup, 2)
    assert "Connected again" in connection.stop()


def test_two_bots_with_one_table_each_never_wait_for_each_other(hall, author, rival, connect):
    author.write("far.py", BEHAVES)
    bots = [connect(owner, "far.py").bot for owner in (author, rival)]
    assert_played_cleanly(hall, hall.create(bots, options=SMALL_BOARD, games=4), 4)


def test_it_can_play_itself(author, connect):
    author.write("far", starter_files("far", "dots", "python"))
    bot = connect(author, "far").bot
    result = author.json("play", "dots", bot, bot, "--rule", "size=3x3", "--move-time-ms", 10_000)
    assert [move["forfeit"] for move in result["moves"]] == 12 * [""]


def test_it_has_its_authors_environment_and_files_and_no_memory_limit(hall, author, connect):
    venv.create(active := author.folder / "env", symlinks=True)
    next(active.glob("lib/*/site-packages")).joinpath("private_package.py").touch()
    files = {"bot.py": NEEDS_ITS_MACHINE + BEHAVES, "sibling.py": "", "weights.bin": "private"}
    author.write("far", files)
    env = {"VIRTUAL_ENV": str(active), "CUDA_VISIBLE_DEVICES": "1"}
    bot = connect(author, "far/bot.py", **env, TURNHALL_LIMIT_BOT_MEMORY_MB="32").bot
    cup = hall.create([bot, "house:random"], options=SMALL_BOARD, memory_mb=48, clock=UNHURRIED)
    assert_played_cleanly(hall, cup, 2)
    assert "no source" in author.cli("bot", "download", bot, status=2).stderr


def test_a_compiled_bot_is_built_without_touching_its_folder(hall, author, connect, lacking):
    if not shutil.which("javac"):
        lacking("javac is not installed")
    folder = author.write("far", {"mine.java": starter_files("far", "dots", "java")["Bot.java"]})
    bot = connect(author, "far").bot
    cup = hall.create([bot, "house:random"], options=SMALL_BOARD, clock=UNHURRIED)
    assert_played_cleanly(hall, cup, 2)
    assert [file.name for file in folder.iterdir()] == ["mine.java"]


@pytest.mark.parametrize(
    "name, cause",
    [
        ("exits_mid_move", "crash"),
        ("never_answers", "timeout"),
        ("plays_illegally", "illegal_move"),
    ],
)
def test_a_fault_is_a_forfeit_and_the_log_stays_at_home(hall, author, connect, name, cause):
    connection = connect(author, MISBEHAVING / f"{name}.py")
    hall.finish(cup := hall.create([connection.bot, "house:random"], options=SMALL_BOARD))
    event = connection.event()
    assert event["forfeit"] == cause
    assert ("out of ideas" in event["detail"]) == (cause == "crash")
    for match in hall.exported(cup):
        [log] = author.logs(match.summary.id)
        assert (log.forfeit, log.log, "out of ideas" in log.detail) == (cause, "", False)


def test_a_bot_that_cannot_start_makes_no_version(author):
    author.write("far.py", "import missing_package")
    process = Connection(author, ["far.py"], {}).process
    said = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "missing_package" in said
    assert "--python" in said
    assert author.json("bot", "list", author.name) == {"bots": []}


def test_changed_code_is_a_new_version_and_a_second_connection_replaces_the_first(author, connect):
    author.write("far.py", BEHAVES)
    first = connect(author, "far.py")
    assert connect(author, "far.py").bot == first.bot == f"{author.name}/far@1"
    assert first.process.wait(60) == 2
    assert "connected again from somewhere else" in first.process.stderr.read()
    author.write("far.py", BEHAVES + "# better\n")
    assert connect(author, "far.py").bot == f"{author.name}/far@2"
