"""Stops reading once a game is over."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
    elif "end" in message:
        time.sleep(120)
