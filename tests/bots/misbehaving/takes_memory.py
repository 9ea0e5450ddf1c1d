"""On its first turn, takes memory and keeps it.

The arguments are the way (`heap` by default) and the megabytes (700 by default).
"""

import ctypes
import json
import mmap
import os
import subprocess
import sys
import threading
import time

MB = 1024 * 1024
way = sys.argv[1] if sys.argv[1:] else "heap"
megabytes = int(sys.argv[2]) if sys.argv[2:] else 700
kept = []


def heap(size=megabytes):
    kept.append(b"x" * (size * MB))


def mapping():
    kept.append(mmap.mmap(-1, megabytes * MB))
    for _ in range(megabytes):
        kept[0].write(b"x" * MB)


def fill(descriptor, size):
    for _ in range(size):
        os.write(descriptor, b"x" * MB)


def memfd():
    fill(os.memfd_create("hoard"), megabytes)


def half_in_tmp():
    fill(os.open("/tmp", os.O_TMPFILE | os.O_WRONLY), megabytes // 2)
    heap(megabytes // 2)


def children(each=megabytes // 4):
    done, report = os.pipe()
    for _ in range(4):
        if os.fork() == 0:
            heap(each)
            os.write(report, b".")
            time.sleep(120)
            os._exit(0)
        os.read(done, 1)


def shared_by_forks():
    heap()
    children(0)


def heap_and_commands():
    heap()
    for _ in range(300):
        subprocess.run(["true"])


def last_thread():
    threading.Thread(target=lambda: (time.sleep(0.05), heap(), time.sleep(120))).start()
    ctypes.CDLL(None).pthread_exit(None)


for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        if way:
            globals()[way]()
            way = None
        print(message["turn"]["dots"]["free"][0], flush=True)
