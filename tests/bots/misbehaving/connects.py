"""Connects to the loopback port given as its argument, and crashes if it can't."""

import json
import socket
import sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        socket.create_connection(("127.0.0.1", int(sys.argv[1])), timeout=5).close()
        print(message["turn"]["dots"]["free"][0], flush=True)
