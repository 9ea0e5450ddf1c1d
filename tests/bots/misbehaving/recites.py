"""Answers with what the match's name spells in hex."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        answer = bytes.fromhex(message["start"]["match"])
        print("ready", flush=True)
    elif "turn" in message:
        sys.stdout.buffer.write(answer)
        sys.stdout.flush()
