"""The hall that the probes share, with a few finished games in it."""

import base64
import contextlib
from types import SimpleNamespace

from tests.compatibility.serving import PATIENT, ruleset, serving
from tests.support.processes import wait_for

# It plays both games alike in every release, and answers in each form that the protocol allows.
BOT = """\
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        turn = message["turn"]
        print("thinking", file=sys.stderr, flush=True)
        if "dots" in turn:
            free = turn["dots"]["free"]
            move = free[turn["seed"] % len(free)]
            forms = (move, json.dumps({"notation": move}), json.dumps({"dots": {"line": move}}))
            answer = forms[len(free) % 3]
        elif turn["words"]["asked"] == "challenge":
            answer = json.dumps({"words": {"accept": {}}})
        elif turn["words"]["placements"]:
            answer = turn["words"]["placements"][0]["move"]
        else:
            answer = json.dumps({"words": {"pass": {}}})
        print(answer, "# a remark", flush=True)
"""
DOTS_BOT = "# turnhall: games = dots\n" + BOT
CRASHING_BOT = "# turnhall: games = dots\nraise SystemExit('it gives up')\n"

SMALL_DOTS = ruleset("dots", size="3x3")
WORDS = "an as at no on or so to ant are art ate ear eat era net not one ore ran rat sat sea"
SMALL_WORDS = {"tiles": "A1x5 E1x5 N1x3 O1x3 R1x3 S1x3 T1x4 ?0x2", "words": WORDS.split()}
ONE_PAIR = [{"format": "round-robin", "games": 2}]


def submit(hall, token, name, source, **fields):
    """Return the version's reference, once any check is over."""
    chunk = base64.b64encode(source.encode()).decode()
    made = hall.call("SubmitBot", token, file_name="bot.py", name=name, chunk=chunk, **fields)
    reference = made["version"]["reference"]
    wait_for(
        lambda: "CHECKING" not in hall.call("GetBot", bot=reference)["versions"][0]["state"],
        "the bot's check",
    )
    return reference


@contextlib.contextmanager
def set_scene(folder):
    logging = {"TURNHALL_LOG_FORMAT": "json", "TURNHALL_LOG_LEVEL": "debug"}
    with serving(folder / "data", TURNHALL_SIGN_UP="open", **logging) as hall:
        anna = hall.add_user("anna")
        mine = submit(hall, anna, "mine", BOT, unchecked=True)
        twin = submit(hall, anna, "twin", BOT, unchecked=True)
        crashes = submit(hall, anna, "crashes", CRASHING_BOT, unchecked=True)
        started = {"seed": "7", "start": True}
        knockout = [{"format": "single-elimination", "games": 2}]
        dots = hall.create("dots-cup", SMALL_DOTS, [mine, twin, crashes], knockout, **started)
        # With the classic tiles, so that its games can be written as GCG.
        rules = ruleset("classic", words=WORDS.split())
        words = hall.create("words-cup", rules, [mine, twin], ONE_PAIR, **started)
        for cup in (dots, words):
            hall.call("WatchTournament", tournament_id=cup)
        boards = hall.call("ListLeaderboards")["leaderboards"]
        [board] = [each["key"] for each in boards if "3x3" in each["ruleset"]["options_json"]]
        hall.call("GetLeaderboard", key=board, fresh=True)
        contest = {"name": "course", "join": "open", "deadline": "2999-01-01T00:00:00Z"}
        final = {"ruleset": SMALL_DOTS, "stages": ONE_PAIR, **PATIENT}
        hall.call("CreateContest", settings=contest | {"final": final, "team_size": 1})
        hall.call("JoinContest", anna, contest="course")
        (folder / "mine.py").write_text(DOTS_BOT)
        (folder / "both.py").write_text(BOT)
        yield SimpleNamespace(
            hall=hall, folder=folder, anna=anna, dots=dots, words=words, board=board
        )
