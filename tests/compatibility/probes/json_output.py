"""What each command prints with `--json`."""

import contextlib
import json

from tests.compatibility.frozen import Facts
from tests.compatibility.scene import ONE_PAIR, SMALL_DOTS
from tests.compatibility.serving import ruleset
from tests.support.processes import kill_tree, start_command, wait_for
from turnhall.client import Refused

_CUP = """\
game = "dots"
seed = 7
move_time_ms = 60000
format = "swiss"
bots = ["anna/mine@1", "anna/twin@1"]
rules = { size = "2x3" }
"""
_CONTEST = """\
game = "dots"
join = "open"
deadline = 2999-01-01
move_time_ms = 60000
practice_games_per_hour = 0
baselines = [{ name = "easy", bot = "house:random" }]
baseline_games = 2
rules = { size = "2x3" }
"""
_FILES = {
    "swiss.toml": _CUP,
    # Its pace keeps it running until it is cancelled.
    "steps.toml": _CUP.replace("seed = 7", 'entry = "open"\ndeadline = 2999-01-01\npace_ms = 500'),
    "wrong.toml": 'game = "dots"\nplayers = ["A", "B"]\nmoves = ["a1-b1", "a1-b1"]\n',
    "judged.toml": _CUP,
    "ladder.toml": _CUP.replace("swiss", "ladder") + "pace_ms = 500\n",
    "club.toml": _CONTEST,
    "class.csv": "name\nvera\n",
    "position.toml": 'game = "dots"\nplayers = ["A", "B"]\nmoves = []\nbest = "a1-b1"\n',
    "results.csv": "first,second,result\na,b,1\nb,a,0.5\n",
}
# In order, since some use what others made. Each with its exit status, where that is not 0.
_AS_AUTHOR = """
bot new fresh
bot check mine.py --move-time-ms 60000
bot submit mine.py --name checked
bot list
bot logs anna/crashes
bot logs {dots}-0
bot record {words}-0
bot download mine@1 --out saved
play dots anna/mine@1 anna/twin@1 --rule size=2x3 --seed 1 --move-time-ms 10000 --out dots.json
compare dots anna/mine@1 anna/twin@1 --rule size=3x3 --max-games 2 --seed 1 --move-time-ms 10000
tune dots fresh --rule size=2x3 --games 2 --openings 0 --seed 1 --move-time-ms 10000
bot rerun dots.json mine.py --seat 0 --move-time-ms 60000
bot solve house:greedy position.toml --move-time-ms 60000
bot export anna/mine --out exported
bot submit mine.py --name spare
bot delete spare
"""
_AS_ADMIN = """
run swiss.toml --dry-run
run swiss.toml
tournament create steps.toml
tournament list
tournament enter steps anna/checked
tournament withdraw steps anna/checked
tournament start steps
tournament pause steps
tournament resume steps
tournament cancel steps
tournament archive steps
tournament show dots-cup --crosstable
tournament watch dots-cup
tournament export words-cup --out words --format records
tournament audit dots-cup
leaderboard
leaderboard dots --rule size=3x3
leaderboard --bot anna/mine
demo
verify dots.json words/records/0000.json wrong.toml missing.toml # 2
analyse dots.json
analyse words/records/0000.json
rate results.csv
user add boris
user token boris
user revoke boris
user list
workers
doctor
login {address} --token {anna}
logout
games
game new noughts
game check dots --rule size=2x2 --games 2
lexicon krestoslovitsa --out words.txt
run judged.toml
tournament edit judged judged.toml --dry-run
tournament disqualify judged anna/twin --reason copied
tournament reinstate judged anna/twin
tournament replay judged --game 0
tournament delete judged
tournament create ladder.toml
tournament start ladder
tournament finish ladder
match cancel {friendly}
user link boris
user show anna
user sign-out boris
user unlink-provider boris
user role boris organizer
user rename boris gleb
user delete gleb --yes
user audit
contest create club.toml
contest edit club club.toml
contest roster club class.csv
contest join club
bot submit mine.py --contest club
"""
_AS_CONTESTANT = """
contest join club --team Annas
bot submit both.py --contest club
contest show club
user password
"""
_AT_THE_DEADLINE = """
contest announce club Hello
contest extend club vera --until 2999-02-01
contest list
contest show club
contest freeze club
contest final club
contest marks club
contest sources club --out sources
contest publish club --out site
sign-up {address} newcomer
invite lab --listen 127.0.0.1:0 --data data
"""
# It forfeits on 2 rows of 3 dots, and on 4 rows it leaves a file to say that it has moved.
_REMOTE_BOT = """\
# turnhall: games = dots
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        size = message["start"]["dots"]["rows"], message["start"]["dots"]["cols"]
        print("ready", flush=True)
    elif "turn" in message:
        print("z9" if size == (2, 3) else message["turn"]["dots"]["free"][0], flush=True)
        if size == (4, 4):
            open("moved", "w").close()
"""


def json_facts(scene):
    facts, hall = Facts(), scene.hall
    for name, text in _FILES.items():
        (scene.folder / name).write_text(text)
    _shorten_demo(hall)
    own_logins = {"TURNHALL_CONFIG": str(scene.folder / "config")}
    friendly = hall.call("CreateMatch", ruleset=SMALL_DOTS, seats=[{}, {}])["match_id"]
    names = vars(scene) | {"address": hall.address, "friendly": friendly}
    options = {"cwd": scene.folder, "env": own_logins, "input": "first password\nsecond password\n"}
    for token, lines in (
        (scene.anna, _AS_AUTHOR),
        (None, _AS_ADMIN),
        (scene.anna, _AS_CONTESTANT),
        (None, _AT_THE_DEADLINE),
    ):
        for line in lines.strip().splitlines():
            command, _, status = line.partition(" # ")
            words, options["status"] = command.format(**names).split(), int(status or 0)
            for printed in hall.cli(*words, "--json", token=token, **options).stdout.splitlines():
                facts.add_json(command, json.loads(printed))
    for event in _connection_events(scene):
        facts.add_json(f"bot connect ({event['event']})", event)
    # A machine with no compiler has none.
    facts["workers .workers[]"].discard(".tools[]:string")
    # A team's shares appear only as its games end, and their keys are the organizer's names.
    return {name: each for name, each in facts.items() if not name.endswith(".own .baselines")}


def _shorten_demo(hall):
    """`demo` resumes its paused tournaments. These have 4 games where its own have 60."""
    for game in ("dots", "krestoslovitsa"):
        name, bots = f"demo-{game}", ["anna/mine@1", "anna/twin@1"]
        request = {"settings": {"pace_ms": 15}, "resume_key": name, "seed": "7", "start": True}
        # If it is over too soon to be paused, the demo only takes longer.
        with contextlib.suppress(Refused):
            hall.change(hall.create(name, ruleset(game), bots, ONE_PAIR, **request), "PAUSE")


def _connection_events(scene):
    hall, output = scene.hall, scene.folder / "events.jsonl"
    (scene.folder / "far").mkdir()
    (scene.folder / "far/bot.py").write_text(_REMOTE_BOT)

    def await_event(name):
        wait_for(lambda: f'"{name}"' in output.read_text(), f"the event {name}")

    def play(size, **settings):
        rules, bots = ruleset("dots", size=size), ["anna/far", "anna/twin@1"]
        return hall.create("far", rules, bots, ONE_PAIR, settings=settings, seed="7", start=True)

    with output.open("wb") as events:
        process = start_command(
            *("bot", "connect", scene.folder / "far", "--json"),
            env=hall.login(scene.anna),
            stdout=events,
        )
    try:
        await_event("connected")
        hall.call("WatchTournament", tournament_id=play("2x3"))
        await_event("forfeit")
        await_event("end")
        slow = play("4x4", pace_ms=300)
        wait_for((scene.folder / "far/moved").exists, "the remote bot's move")
        hall.change(slow, "CANCEL")
        await_event("cancelled")
    finally:
        kill_tree(process)
    return map(json.loads, output.read_text().splitlines())
