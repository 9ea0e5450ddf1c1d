"""How each house bot chooses a move: as its game says, or else in a way that suits any game."""

import signal
from collections.abc import Callable
from functools import partial

from turnhall.games.registry import game_named
from turnhall.sdk import Turn

_SHARE_OF_CLOCK = 0.8


class _OutOfTime(BaseException):
    """Not an `Exception`, which a search or a game might catch."""


def strategy(name: str, game: str) -> Callable[[Turn], str]:
    descriptor = game_named(game)
    if own := descriptor.house_bot(name):
        return own
    if name == "expert":
        return strategy("strong", game)
    if name == "random":
        return _play_random
    from turnhall.house import search

    choose = search.play_greedy if name == "greedy" else search.play_strong
    return partial(_or_random, partial(choose, is_certain=not descriptor.is_guarded))


def _play_random(turn: Turn) -> str:
    return turn.random.choice(turn.legal_moves())


def _or_random(choose: Callable[[Turn], str], turn: Turn) -> str:
    """Play at random if the game's code fails or hangs during the search, rather than forfeit."""
    handler = signal.signal(signal.SIGALRM, _raise_out_of_time)
    try:
        signal.setitimer(signal.ITIMER_REAL, _SHARE_OF_CLOCK * max(1, turn.time_left_ms()) / 1000)
        try:
            return choose(turn)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except (Exception, _OutOfTime):
        import traceback

        traceback.print_exc(limit=-3)
        return _play_random(turn)
    finally:
        signal.signal(signal.SIGALRM, handler)


def _raise_out_of_time(*_: object) -> None:
    raise _OutOfTime
