"""Writes 100 MB to /tmp, or the given number of bytes, and crashes when it is refused."""

import json
import sys
import tempfile

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        with tempfile.TemporaryFile(dir="/tmp") as file:
            file.write(b"x" * (int(sys.argv[1]) if sys.argv[1:] else 100 * 1024 * 1024))
        print(message["turn"]["dots"]["free"][0], flush=True)
