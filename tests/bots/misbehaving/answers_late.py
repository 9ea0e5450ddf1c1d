"""In seat 0, answers its first turn after its time; otherwise plays well."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        if not message["turn"]["moves"]:
            time.sleep(message["turn"]["time_ms"] / 1000 + 0.5)
        print(message["turn"]["dots"]["free"][0], flush=True)
