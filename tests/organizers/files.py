"""Tournament files and bots for the organizers' tests, and readers of what the commands write."""

import csv
import json
import subprocess
from pathlib import Path

import tomli_w

from tests.support.processes import start_command

EXAMPLES = Path(__file__).parents[2] / "examples"

# The whole bot of docs/protocol.md.
FIRST_FREE = """import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
"""
LAST_FREE = FIRST_FREE.replace("[0]", "[-1]")
NEVER_MOVES = FIRST_FREE.replace("print(message", "sys.stdin.read(); print(message")
CRASHES = FIRST_FREE.replace("print(message", "sys.exit('out of ideas'); print(message")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def cup(folder, **keys):
    """A small tournament of Dots, named for its folder. The clock allows for a busy machine."""
    usual = {
        "name": folder.name[:64],
        "game": "dots",
        "bots": ["house:greedy", "house:random"],
        "move_time_ms": 20_000,
    }
    rules = {"rules": {"size": "3x3"}} if "game" not in keys else {}
    return write(folder / "cup.toml", tomli_w.dumps(usual | rules | keys))


def ask(hall, *arguments, **options):
    return json.loads(hall.cli(*arguments, "--json", **options).stdout)


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def by_name(result):
    return {row["name"]: row for row in result["standings"]}


def start_cli(hall, *arguments, **options):
    """A command that goes on beside the test."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    own = {"TURNHALL_SERVER": hall.address, "TURNHALL_TOKEN": hall.admin_token} if hall else {}
    return start_command(*arguments, env=own, **pipes | options)


def read_until(stream, text):
    said = ""
    while text not in said:
        line = stream.readline()
        assert line, f"never said {text!r}:\n{said}"
        said += line
    return said
