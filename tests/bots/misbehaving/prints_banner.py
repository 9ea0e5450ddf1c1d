"""Greets on standard output before `ready`."""

import json
import sys

print("MegaBot 3000")
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
