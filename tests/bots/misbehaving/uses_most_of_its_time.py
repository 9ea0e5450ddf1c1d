"""Spins for 80% of every move's time."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        until = time.monotonic() + 0.8 * message["turn"]["time_ms"] / 1000
        while time.monotonic() < until:
            pass
        print(message["turn"]["dots"]["free"][0], flush=True)
