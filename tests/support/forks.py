"""Makes a fork of a Python process behave as a newly started one would."""

import atexit
import functools
import gc
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import traceback

# What a local hall starts: its supervisor, and then its roles.
_HALL_COMMANDS = [
    [sys.executable, "-P", "-m", module] for module in ("turnhall", "turnhall.local.supervisor")
]


def run_module(module, arguments, env):
    """As `python -m`, on the descriptors 0 to 2. It never returns."""
    status = 1
    try:
        _start_afresh(env)
        sys.argv = [module, *arguments]
        runpy.run_module(module, run_name="__main__")
        status = 0
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            status = leaving.code or 0
        else:
            print(leaving.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        _exit(status)


def _start_afresh(env):
    os.environ.clear()
    os.environ.update(env)
    sys.stdin = sys.__stdin__ = _reopened(0, sys.__stdin__, "r")
    sys.stdout = sys.__stdout__ = _reopened(1, sys.__stdout__, "w")
    sys.stderr = sys.__stderr__ = _reopened(2, sys.__stderr__, "w", buffering=1)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def _reopened(fd, stream, mode, **options):
    """The old object remembers what kind of file it had."""
    text = {"encoding": stream.encoding, "errors": stream.errors, "newline": "\n"}
    return open(fd, mode, closefd=False, **text, **options)


def _exit(status):
    """What Python does at exit, but for the slow freeing of every module."""
    try:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        traceback.print_exc()
        status = 120
    finally:
        os._exit(status)


class HallForkingPopen(subprocess.Popen):
    """Starts a local hall's processes with no `exec`, so that they keep their parent's imports.

    Their parents, groups and descriptors are the usual ones. Their command lines are not.
    """

    def __init__(self, args, *positional, **options):
        is_halls = isinstance(args, list) and args[:4] in _HALL_COMMANDS
        # A fork would lack the other threads, and might inherit their locks.
        if is_halls and len(os.listdir("/proc/self/task")) == 1:
            env = dict(options.get("env") or os.environ)
            kept = options.get("pass_fds", ())
            options["preexec_fn"] = functools.partial(_run_in_place, args[3], args[4:], env, kept)
        super().__init__(args, *positional, **options)


def _run_in_place(module, arguments, env, kept_fds):
    # The parent's objects must never close descriptors whose numbers are used again here.
    gc.freeze()
    gc.enable()
    atexit._clear()
    lowest = 3
    for fd in (*sorted(kept_fds), os.sysconf("SC_OPEN_MAX")):
        os.closerange(lowest, fd)
        lowest = fd + 1
    run_module(module, arguments, env)
