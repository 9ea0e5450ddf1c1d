"""Thinks for two minutes."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        time.sleep(120)
