"""Keeps the protocol's two pipes away from the rest of a bot's code.

This is done to the descriptors, not to `sys.stdout`, so it holds for C code and children too.
"""

import io
import os
import sys
from functools import cache

from turnhall.bots import BOT_MARKER


@cache
def take_output() -> io.BufferedWriter:
    """Return the pipe for answers. From now on, standard output is the log."""
    answers = os.dup(1)
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # This flushes, so it comes second: what was printed earlier goes to the log too.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    return open(answers, "wb")


def take_input() -> io.BufferedReader:
    """Return the pipe of messages. From now on, standard input is empty."""
    messages = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return open(messages, "rb")


def guard_output_in_a_bot() -> None:
    """Take the output at once if Turnhall started this program. A test or a trainer keeps its."""
    # Removed, because a child that imports the SDK is not the bot.
    if os.environ.pop(BOT_MARKER, None):
        take_output()
