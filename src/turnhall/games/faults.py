"""Tells a fault in an added game's code from one of Turnhall's, and stops such code that hangs."""

import ctypes
import signal
import sys
import threading
import traceback
from functools import cache
from types import FrameType

from turnhall.errors import TurnhallError
from turnhall.gamekit import BrokenGame, Refusal, Ruleset, State
from turnhall.games.registry import added_modules
from turnhall.runtime.limits import limit

_FRAMES_SHOWN = 6
_MAX_MESSAGE_CHARACTERS = 300
# Wakes a blocked main thread. It is ignored by default, so it is harmless without our handler.
_WAKE = signal.SIGURG


class GameHangs(Exception):
    """Raised inside the game's own code, so that its trace shows where."""

    def __str__(self) -> str:
        return f"one call of the game's code took over {limit('game_call_seconds')} s"


def _is_of_game(frame: FrameType) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(added_modules())


def game_fault(error: BaseException) -> str:
    """The message and the trace, if an added game's code raised it by mistake, and else ""."""
    if isinstance(error, TurnhallError | Refusal):
        return ""
    causes = [each for each in (error, error.__cause__) if each]
    steps = [step for each in causes for step in traceback.walk_tb(each.__traceback__)]
    steps = [step for step in steps if _is_of_game(step[0])]
    if not (steps or isinstance(error, BrokenGame)):
        return ""
    own = [step for step in steps if not step[0].f_globals["__name__"].startswith("turnhall.")]
    lines = [f"the game's own code failed. {type(error).__name__}: {error}"]
    lines[0] = lines[0][:_MAX_MESSAGE_CHARACTERS]
    for frame in traceback.StackSummary.extract(iter(own[-_FRAMES_SHOWN:])):
        # Anyone may read this, so it leaves out the server's folders.
        file = frame.filename.rpartition("/")[2]
        lines.append(f"  {file}, line {frame.lineno}, in {frame.name}: {(frame.line or '')[:80]}")
    return "\n".join(lines)


def check_refusal(ruleset: Ruleset, state: State, move: str, refusal: Refusal) -> None:
    """Raise `BrokenGame` if the player was told that the move is legal."""
    if ruleset.lists_legal_moves and move in state.legal_moves():
        raise BrokenGame(f'"{move}" is a legal move, and was refused: {refusal}') from refusal


@cache
def watch_for_hangs() -> None:
    """From now on, raise `GameHangs` in a thread that has stayed too long in one call of a game.

    It samples the threads' stacks, which costs a move nothing. A call that blocks is interrupted
    only in the main thread, and compiled code only when it returns.
    """
    if threading.current_thread() is threading.main_thread():
        signal.signal(_WAKE, lambda *_: None)
    threading.Thread(target=_watch, name="game watch", daemon=True).start()


def _watch() -> None:
    calls: dict[int, tuple[FrameType, int]] = {}
    # A sleep of one second: this package may not import `time`.
    while not threading.Event().wait(1):
        earlier, calls = calls, {}
        for thread, top in sys._current_frames().items():
            frames = [frame for frame, _ in traceback.walk_stack(top) if _is_of_game(frame)]
            if frames:
                call, seconds = earlier.get(thread, (None, 0))
                calls[thread] = (frames[-1], seconds + 1 if call is frames[-1] else 0)
                if calls[thread][1] >= limit("game_call_seconds"):
                    _interrupt(thread)


def _interrupt(thread: int) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(GameHangs))
    if thread == threading.main_thread().ident:
        signal.pthread_kill(thread, _WAKE)
