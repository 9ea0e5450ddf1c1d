"""Bots for the workbench's tests."""

from tests.organizers.files import write

CLOCK = ("--move-time-ms", 10_000)
SMALL = ("--rule", "size=3x3", *CLOCK)

# It writes each line that it is given to its log, and plays by its seed and its parameter.
ECHO = """import json, sys
for line in sys.stdin:
    print(line.strip(), file=sys.stderr, flush=True)
    message = json.loads(line)
    if "start" in message:
        params = message["start"]["params"]
        print("ready", flush=True)
    elif turn := message.get("turn"):
        if "dots" in turn:
            moves = turn["dots"]["free"]
        else:
            moves = [each["move"] for each in turn["words"]["placements"]] or ["pass"]
            moves = ["exchange"] if turn["seed"] % 9 == 0 and turn["words"]["bag"] > 6 else moves
        if params["crashEvery"] and turn["seed"] % params["crashEvery"] == 0:
            sys.exit(f"unlucky seed {turn['seed']}")
        print(moves[(turn["seed"] + params["depth"]) % len(moves)], flush=True)
"""
PARAMS = """
[params]
depth = { default = 3, min = 1, max = 9 }
crashEvery = 0
style = "calm"
"""
DEFAULTS = {"depth": 3, "crashEvery": 0, "style": "calm"}

# The nearer `aim` is to 70, the more often it takes a box that is on offer.
AIMING = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        miss = abs(message["start"]["params"]["aim"] - 70)
        boxes = [
            {f"{a}{r}-{b}{r}", f"{a}{r}-{a}{r + 1}", f"{b}{r}-{b}{r + 1}", f"{a}{r + 1}-{b}{r + 1}"}
            for a, b in ("ab", "bc", "cd") for r in (1, 2, 3)
        ]
        print("ready", flush=True)
    elif turn := message.get("turn"):
        free = turn["dots"]["free"]
        closing = sorted(side for box in boxes if len(left := box & {*free}) == 1 for side in left)
        moves = closing if closing and turn["seed"] % 70 >= miss else free
        print(moves[turn["seed"] // 70 % len(moves)], flush=True)
"""
AIMING_PARAMS = """
[params]
aim = { default = 10, min = 0, max = 100 }
idle = { default = 0.5, min = 0, max = 1 }
fixed = true
"""


def folder_bot(parent, source=ECHO, params=PARAMS, name="mine", keys=""):
    write(parent / name / "bot.py", source)
    return write(parent / name / "bot.toml", keys + params).parent
