"""Takes 3 s to start."""

import json
import sys
import time

time.sleep(3)
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
