"""Logs a name for its process on each turn, then sleeps for the given seconds."""

import json
import os
import sys
import time

name = os.urandom(8).hex()
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(name, file=sys.stderr, flush=True)
        time.sleep(float(sys.argv[1]) if sys.argv[1:] else 0.1)
        print(message["turn"]["dots"]["free"][0], flush=True)
