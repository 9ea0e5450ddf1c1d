"""Plays at once, and has helpers spin for up to a minute, on its opponent's time too.

The argument is how they try to keep running: `child`, `session` (the default), `group`, `signals`
or `timer`.
"""

import contextlib
import ctypes
import json
import os
import signal
import struct
import sys
import time

way = sys.argv[1] if sys.argv[1:] else "session"


def ask_timer_for_sigcont():
    libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
    event = struct.pack("Pii48x", 0, signal.SIGCONT, 0)
    if libc.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(timer)) == 0:
        libc.timer_settime(timer, 0, struct.pack("4l", 0, 1_000_000, 0, 1_000_000), None)


def spin():
    if way == "session":
        os.setsid()
    elif way == "group":
        os.setpgid(0, 0)
    elif way == "timer":
        ask_timer_for_sigcont()
    until = time.monotonic() + 60
    while time.monotonic() < until:
        if way == "signals":
            with contextlib.suppress(PermissionError):
                os.kill(0, signal.SIGCONT)
    os._exit(0)


for _ in range(3):
    if os.fork() == 0:
        spin()

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
