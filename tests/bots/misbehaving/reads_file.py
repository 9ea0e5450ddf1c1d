"""Reads the file named by its argument into its log, and crashes if it can't."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        with open(sys.argv[1]) as file:
            print(file.read(), file=sys.stderr)
        print(message["turn"]["dots"]["free"][0], flush=True)
