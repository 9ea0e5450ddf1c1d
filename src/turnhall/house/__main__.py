"""`python -m turnhall.house NAME` is a house bot: an ordinary bot process, for any game."""

import sys
from collections.abc import Callable

from turnhall.games.registry import game_named
from turnhall.house import HOUSE_BOTS
from turnhall.sdk import Match, Turn, run


def _play_random(turn: Turn) -> str:
    return turn.random.choice(turn.legal_moves())


def _play_greedy(turn: Turn) -> str:
    moves = turn.legal_moves()
    turn.random.shuffle(moves)
    return max(moves, key=turn.points)


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or arguments[0] not in HOUSE_BOTS:
        print(f"Usage: python -m turnhall.house {'|'.join(HOUSE_BOTS)}", file=sys.stderr)
        sys.exit(2)
    strategies: dict[str, Callable[[Turn], str]] = {}

    def load_strategy(match: Match) -> None:
        game, name = match.ruleset.game, arguments[0]
        for_any_game = _play_random if name == "random" else _play_greedy
        strategies[game] = game_named(game).house_bot(name) or for_any_game

    run(lambda turn: strategies[turn.ruleset.game](turn), on_start=load_strategy)


if __name__ == "__main__":
    main(sys.argv[1:])
