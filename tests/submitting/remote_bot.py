"""A bot for both games that notes all it is told in `heard-PID`, and waits while `hold` exists."""

import json
import os
import sys
import time

with open(f"heard-{os.getpid()}", "w", buffering=1) as heard:
    for line in sys.stdin:
        heard.write(line)
        message = json.loads(line)
        if start := message.get("start"):
            if "words" in start:
                open(start["words"]["lexicon_path"]).close()
            print("ready", flush=True)
        elif turn := message.get("turn"):
            while os.path.exists("hold"):
                time.sleep(0.01)
            if "dots" in turn:
                print(turn["dots"]["free"][0], flush=True)
            else:
                found = turn["words"]["placements"]
                print(found[0]["move"] if found else "pass", flush=True)
