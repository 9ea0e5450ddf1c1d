"""Needs the given seconds of processor time on each turn, or with a third argument at each start.

The second argument is how it spends them: one of `WAYS`.
"""

import json
import os
import signal
import sys
import threading
import time


def compute(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def in_child(seconds):
    """Return a pipe that closes when the child ends."""
    output, input_ = os.pipe()
    if os.fork() == 0:
        compute(seconds)
        os._exit(0)
    os.close(input_)
    return output


def in_threads(seconds):
    threads = [threading.Thread(target=compute, args=(seconds / 8,)) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def in_children(seconds):
    for _ in range(8):
        os.close(in_child(seconds / 8))
    for _ in range(8):
        os.wait()


def in_brief_children(seconds):
    for _ in range(round(seconds / 0.005)):
        os.close(in_child(0.005))
        os.wait()


def in_unreaped_children(seconds):
    """The kernel adds their time to nobody's, while their parent seems to wait for its core."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in range(round(seconds / 0.02)):
        for output in [in_child(0.002) for _ in range(10)]:
            os.read(output, 1)
            os.close(output)


def reniced(seconds):
    os.nice(19)
    compute(seconds)


def then_sleeps(seconds):
    in_children(seconds)
    time.sleep(0.5)


WAYS = (compute, in_threads, in_children, in_brief_children, in_unreaped_children)
WAYS += (reniced, then_sleeps)
seconds, spend = float(sys.argv[1]), {way.__name__: way for way in WAYS}[sys.argv[2]]
for message in map(json.loads, sys.stdin):
    if ("start" if sys.argv[3:] else "turn") in message:
        spend(seconds)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
