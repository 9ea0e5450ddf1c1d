"""How each house bot chooses a move: as its game says, or else in a way that suits any game."""

from collections.abc import Callable

from turnhall.games.registry import game_named
from turnhall.sdk import Turn


def strategy(name: str, game: str) -> Callable[[Turn], str]:
    return game_named(game).house_bot(name) or (_play_random if name == "random" else _play_greedy)


def _play_random(turn: Turn) -> str:
    return turn.random.choice(turn.legal_moves())


def _play_greedy(turn: Turn) -> str:
    moves = turn.legal_moves()
    turn.random.shuffle(moves)
    return max(moves, key=turn.points)
