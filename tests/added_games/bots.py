"""A bot for any added game."""

import contextlib
import json
import subprocess

from tests.support.processes import kill_tree, start_command

FIRST_LEGAL = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["legal"][0], flush=True)
"""
CLOCK = {"move_time_ms": 20_000}


@contextlib.contextmanager
def connected(hall, folder, game):
    """Yield the reference of a remote bot that plays the game's first legal move."""
    (bot := folder / "far.py").write_text(f"# turnhall: games = {game}{FIRST_LEGAL}")
    env = {"TURNHALL_SERVER": hall.address, "TURNHALL_TOKEN": hall.admin_token}
    connection = start_command("bot", "connect", bot, "--json", env=env, stdout=subprocess.PIPE)
    try:
        yield json.loads(connection.stdout.readline())["reference"]
    finally:
        kill_tree(connection)
