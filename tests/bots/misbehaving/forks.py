"""Tries to start 200 children, or the given number, and crashes when it is refused."""

import json
import subprocess
import sys

children = []
wanted = int(sys.argv[1]) if sys.argv[1:] else 200
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        while len(children) < wanted:
            children.append(subprocess.Popen(["sleep", "120"]))
        print(message["turn"]["dots"]["free"][0], flush=True)
