"""Exits on its first turn, while a child holds its pipes open."""

import json
import subprocess
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        subprocess.Popen(["sleep", "120"])
        sys.exit(3)
