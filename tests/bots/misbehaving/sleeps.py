"""Sleeps for the given seconds, 0.1 by default, on every move."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        time.sleep(float(sys.argv[1]) if sys.argv[1:] else 0.1)
        print(message["turn"]["dots"]["free"][0], flush=True)
