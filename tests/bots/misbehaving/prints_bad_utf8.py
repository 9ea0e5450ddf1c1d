"""Answers in Windows-1251."""

import json
import os
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        os.write(1, "ход\n".encode("cp1251"))
