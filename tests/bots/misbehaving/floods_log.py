"""Logs 10 MB for each move."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        sys.stderr.write("thinking.\n" * 1_000_000 + "done\n")
        print(message["turn"]["dots"]["free"][0], flush=True)
