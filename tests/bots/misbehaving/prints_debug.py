"""Prints debug text on standard output."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print("thinking hard")
        print(message["turn"]["dots"]["free"][0], flush=True)
