"""Uses 10 ms of processor time for each move, reading the turn included."""

import json
import sys
import time

for line in sys.stdin:
    until = time.process_time() + 0.01
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        free = message["turn"]["dots"]["free"]
        while time.process_time() < until:
            pass
        print(free[message["turn"]["seed"] % len(free)], flush=True)
