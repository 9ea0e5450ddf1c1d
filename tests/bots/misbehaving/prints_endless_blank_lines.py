"""Prints blank lines for ever."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        while True:
            sys.stdout.write("\n" * 1000)
