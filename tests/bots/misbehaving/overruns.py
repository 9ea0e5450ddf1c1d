"""Answers 100 ms after its time. Some of that may go uncharged on a busy machine."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        time.sleep((message["turn"]["time_ms"] + 100) / 1000)
        print(message["turn"]["dots"]["free"][0], flush=True)
