"""Draws the first free line, at as little cost as a Python bot can have."""

import os
import sys

for message in sys.stdin.buffer:
    if free_lines := message.partition(b'"free":["')[2]:
        os.write(1, free_lines[:5] + b"\n")
    elif message.startswith(b'{"start"'):
        os.write(1, b"ready\n")
