"""Ends itself with the signal that a worker is stopped with."""

import json
import os
import signal
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        os.kill(os.getpid(), signal.SIGTERM)
