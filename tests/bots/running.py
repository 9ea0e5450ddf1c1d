"""Real bots at a real table, for the tests of the runner and the sandbox."""

import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall_workers.builds.python import interpreter
from turnhall_workers.play import MatchEnd, MatchSetup, PipedSeat, TimedMove, play_match
from turnhall_workers.sandbox import Limits, Program

MISBEHAVING = Path(__file__).parent / "misbehaving"
# The venv's own may be a link by way of a folder that the sandbox hides, such as ~/.local/bin.
PYTHON = str(interpreter())
PYTHON_RUNTIME = (Path(sys.prefix), Path(sys.base_prefix).resolve())
# So long that only a bot that never answers meets it, however loaded the machine is.
PATIENT = Clock(move_time_ms=30_000)


def dots(size):
    return load_ruleset("dots", {"size": size}, None)


SMALL = dots("2x3")


def python(*arguments, folder=None, **fields):
    command = (PYTHON, "-S", "-B", *map(str, arguments))
    return Program(command, folder, **{"runtime": PYTHON_RUNTIME, **fields})


def bot(name, *arguments, **fields):
    return python(f"{name}.py", *arguments, folder=MISBEHAVING, name=name, **fields)


BEHAVES = bot("behaves")


class Played(NamedTuple):
    moves: list[TimedMove]
    end: MatchEnd

    @property
    def forfeits(self):
        return [(move.seat, move.forfeit) for move in self.moves if move.forfeit]

    @property
    def detail(self):
        return self.moves[-1].detail


def play(pool, *players, ruleset=SMALL, clock=PATIENT, limits=None, name="m1", **options):
    """Seat programs, ready-made seats or None. `behaves` takes the second seat if nobody does."""
    players = (*players, BEHAVES) if len(players) == 1 else players
    seats = [
        PipedSeat(pool, player.name, player, limits or Limits(), ruleset)
        if isinstance(player, Program)
        else player
        for player in players
    ]
    fields = {key: options.pop(key) for key in ("opening", "history", "pace_ms") if key in options}
    seeds = tuple(b"seat %d" % number for number in range(len(seats)))
    setup = MatchSetup(name, ruleset, Deal(b"deal"), clock, seeds, **fields)
    moves = options.pop("moves", [])
    return Played(moves, play_match(setup, seats, moves, **options))


def descendants(process=None):
    return set((process or psutil.Process()).children(recursive=True))


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
