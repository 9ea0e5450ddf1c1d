"""Answers `end` with a legal move, and with half a line."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
    elif "end" in message:
        print("a1-b1\ngood game", end="", flush=True)
