"""Draws a diagonal."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print("a1-b2", flush=True)
