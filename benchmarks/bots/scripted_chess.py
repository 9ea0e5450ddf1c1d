"""A UCI engine that plays the moves given as its arguments, whatever the position."""

import os
import sys

ANSWERS = [f"info depth 1 score cp 0\nbestmove {move}\n".encode() for move in sys.argv[1:]]
GREETINGS = {b"isready\n": b"readyok\n", b"uci\n": b"id name scripted\nuciok\n"}

played = 0
for command in sys.stdin.buffer:
    if command.startswith(b"position"):
        played = len(command.partition(b"moves")[2]) // 5
    elif command.startswith(b"go"):
        os.write(1, ANSWERS[played])
    elif command in GREETINGS:
        os.write(1, GREETINGS[command])
    elif command == b"quit\n":
        break
