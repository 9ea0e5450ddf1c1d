"""Its `ready` stays in its buffer."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready")
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0])
