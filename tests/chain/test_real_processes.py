"""Each command and each format, with every process started as a user or an operator starts it.

Other tests fork commands from a process that has imported everything, and assemble the servers in
their own. That would hide an import circle, or a fault in a role's start.
"""

import json
import signal
import subprocess

import pytest

from tests.contests.course import Course, write_file
from tests.local import test_serve
from tests.organizers import test_local
from tests.organizers.files import FIRST_FREE, cup, read_until, write
from tests.support.hall import Hall
from tests.support.processes import free_port, kill_tree, run_cli, start_command, wait_for
from tests.support.redis_server import redis_url
from turnhall.cli.main import COMMANDS
from turnhall.tournaments.plan import FORMATS, LADDER

BOT = "# turnhall: games = dots\n" + FIRST_FREE
PASSWORDS = "first password\nsecond password\n"
SMALL = "--rule size=2x2 --move-time-ms 20000"

# Each command line, and something that it prints. A line builds on those before it.
SESSION = [
    ("doctor", "python"),
    ("games", "dots"),
    ("game new noughts", "Made noughts"),
    ("game check dots --rule size=2x2 --games 4", "passes"),
    ("health {web}", "ok"),
    ("login {hall} --token {token}", "You are admin"),
    ("user add anna", "th_"),
    ("user token anna", "th_"),
    ("user link anna", "/set-password/"),
    ("user show anna", "token"),
    ("user sign-out anna", "0 sessions"),
    ("user unlink-provider anna", "anna"),
    ("user role anna organizer", "organizer"),
    ("user revoke anna", "anna"),
    ("user list", "anna"),
    ("user audit", "revoke tokens"),
    ("user rename anna vera", "vera"),
    ("user delete vera --yes", "Deleted vera"),
    ("bot new fresh --game dots", "fresh"),
    (f"bot check mine.py {SMALL}", "passes the check"),
    ("bot submit mine.py", "admin/mine@1"),
    ("bot list", "mine"),
    ("bot download admin/mine --out fetched", "fetched"),
    (f"play dots house:random house:greedy {SMALL}", "board full"),
    (f"compare dots house:greedy house:random {SMALL} --openings 0 --max-games 2", "in 2 games"),
    (f"tune dots fresh {SMALL} --openings 0 --games 2", "care = "),
    ("lexicon krestoslovitsa --out words.txt", "words.txt"),
    ("tournament create cup.toml", "steps"),
    ("tournament enter steps admin/mine", "mine"),
    ("tournament start steps", "steps"),
    ("tournament watch steps", "finished"),
    ("tournament show steps", "mine"),
    ("tournament list", "steps"),
    ("tournament export steps --out out", "out"),
    ("tournament audit steps", "enter"),
    ("bot logs admin/mine", "house:greedy"),
    ("bot record {played}-0 --out game.json", "game.json"),
    ("bot rerun game.json house:greedy", "as recorded"),
    ("bot solve house:greedy position.toml --move-time-ms 20000", "solves"),
    ("bot export admin/mine", "Wrote"),
    ("verify game.json", "game.json"),
    ("analyse game.json", "house:"),
    ("rate out/games.csv", "mine"),
    ("leaderboard", "dots"),
    ("tournament edit steps cup.toml --dry-run", "nothing to change"),
    ("tournament disqualify steps mine --reason copied", "disqualified"),
    ("tournament reinstate steps mine", "is back"),
    ("tournament replay steps --game 0", "played again"),
    ("tournament archive steps", "steps"),
    ("bot delete mine", "Deleted admin/mine@1"),
    ("contest create club.toml", "open"),
    ("contest edit club club.toml", "Nothing has changed"),
    ("contest roster club class.csv", "boris"),
    ("contest join club", "team admin"),
    ("contest announce club Hello", "Announced"),
    ("contest extend club boris --until 2099-02-01", "may upload"),
    ("contest list", "club"),
    ("contest show club", "Hello"),
    ("contest freeze club", "was"),
    ("contest final {course}", "finished"),
    ("contest marks {course}", "blue"),
    ("contest sources {course} --out sources", "2 bots"),
    ("contest publish {course} --out site", "index.html"),
    ("workers", "slots"),
    ("match cancel {long}-999", "cancelled"),
    ("tournament pause long", "paused"),
    ("tournament withdraw long house:random", "house:random"),
    ("tournament resume long", "running"),
    ("tournament cancel long", "cancelled"),
    ("tournament finish climb", "finished"),
    ("tournament delete climb", "Deleted"),
    ("sign-up {hall} newcomer", "You are newcomer"),
    ("user password", "newcomer"),
    ("logout", "{hall}"),
    ("backup hall.backup", "hall.backup"),
    ("restore hall.backup --data restored", "Restored"),
    ("invite lab --listen 127.0.0.1:0 --data restored", "turnhall worker --join"),
]
ROLES = ("coordinator", "referee", "worker", "web")


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    with redis_url(folder / "redis") as url:
        hall = Hall(folder, url, TURNHALL_SIGN_UP="open")
        hall.web_address = f"127.0.0.1:{free_port()}"
        listening = {
            "coordinator": ("--grpc", hall.address),
            "referee": ("--grpc", hall.referee_address),
            "web": ("--http", hall.web_address),
        }
        try:
            started = {
                role: hall.start(role, *listening.get(role, ()), real=True) for role in ROLES
            }
            for role, (_, address) in listening.items():
                hall.await_listening(started[role], address)
            yield hall
        finally:
            hall.stop()
    hall.assert_no_bug_was_logged()


# Each command has a time limit of its own, and a busy machine may need long for them all.
@pytest.mark.timeout(1200)
def test_a_session_of_every_short_command(hall, tmp_path):
    write(tmp_path / "mine.py", BOT)
    cup(tmp_path, name="steps", entry="open")
    hall.finish(played := hall.create(options='{"size": "2x2"}'))
    long = hall.create(
        ["house:random", *["house:greedy"] * 2], name="long", games=1000, pace_ms=1000
    )
    hall.change(hall.create(name="climb", format="ladder"), "pause")
    values = {"hall": hall.address, "token": hall.admin_token, "played": played, "long": long}
    write_file(tmp_path / "club.toml", join="open")
    position = 'game = "dots"\nplayers = ["a", "b"]\nmoves = []\nbest = "a1-b1"'
    write(tmp_path / "position.toml", position)
    write(tmp_path / "class.csv", "name\nboris\n")
    course = Course(hall, tmp_path, ("red", "blue"), {})
    course.send("red", BOT), course.send("blue", BOT)
    values["course"] = course.name
    values["web"] = f"http://{hall.web_address}"
    own = {"TURNHALL_CONFIG": str(tmp_path / "config")}
    for line, expected in SESSION:
        env = own | hall.environment if line.startswith("backup") else own
        done = run_cli(
            *line.format(**values).split(), env=env, cwd=tmp_path, real=True, input=PASSWORDS
        )
        assert expected.format(**values) in done.stdout + done.stderr, line


@pytest.fixture
def start(hall, tmp_path):
    started = []

    def start(*arguments):
        env = {"TURNHALL_SERVER": hall.address, "TURNHALL_TOKEN": hall.admin_token}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        started.append(start_command(*arguments, env=env, cwd=tmp_path, real=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            kill_tree(process)


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_is_run_from_its_file(hall, tmp_path, start, format):
    bots = [{"name": name, "bot": "house:random"} for name in "abcd"]
    run = start("run", cup(tmp_path, name=format, format=format, bots=bots), "--json")
    if format == LADDER:
        read_until(run.stderr, "Ctrl-C stops it")
        wait_for(lambda: hall.tournament(format).tournament.games, "a game")
        run.send_signal(signal.SIGINT)
    printed, said = run.communicate(timeout=180)
    assert run.returncode == 0, said
    result = json.loads(printed)
    assert result["state"] == ("paused" if format == LADDER else "finished")
    assert sum(row["played"] for row in result["standings"]) == 2 * result["games"] > 0


def test_a_connected_bot_plays(hall, tmp_path, start):
    connection = start("bot", "connect", write(tmp_path / "far.py", BOT), "--json")
    bots = json.loads(connection.stdout.readline())["reference"], "house:random"
    played = hall.create(bots, options='{"size": "2x2"}', clock={"move_time_ms": 20_000})
    rows = hall.finish(played).standings.rows
    assert [(row.played, dict(row.forfeits)) for row in rows] == 2 * [(2, {})]


def test_every_command_has_a_real_process_test():
    own_tests = {
        "run": test_a_format_is_run_from_its_file,
        "bot connect": test_a_connected_bot_plays,
        "serve": test_serve.test_serve_is_joined_by_commands_mends_itself_and_stops_whole,
        "demo": test_local.test_the_demo_ends_in_both_leaderboards_and_then_serves_a_ladder,
    }
    lines = [f"{line} " for line in (*dict(SESSION), *ROLES, *own_tests)]
    untested = [name for name in COMMANDS if not any(x.startswith(f"{name} ") for x in lines)]
    assert not untested, "add a line to SESSION for each"
