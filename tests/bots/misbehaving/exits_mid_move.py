"""Exits with status 3 on its first turn."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print("out of ideas", file=sys.stderr)
        sys.exit(3)
