"""`python -m turnhall.house NAME` is a house bot: an ordinary bot process, for any game."""

import sys
from collections.abc import Callable
from importlib import import_module

from turnhall.house import HOUSE_BOTS


def _import_msgspec_lightly() -> None:
    """Keep msgspec from importing typing_extensions, which would take a sixth of our start."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import_module("msgspec")
        finally:
            del sys.modules["typing_extensions"]


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or arguments[0] not in HOUSE_BOTS:
        print(f"Usage: python -m turnhall.house {'|'.join(HOUSE_BOTS)}", file=sys.stderr)
        sys.exit(2)
    _import_msgspec_lightly()
    from turnhall.house.strategies import strategy
    from turnhall.sdk import Match, Turn, run

    strategies: dict[str, Callable[[Turn], str]] = {}

    def load_strategy(match: Match) -> None:
        strategies[match.ruleset.game] = strategy(arguments[0], match.ruleset.game)

    run(lambda turn: strategies[turn.ruleset.game](turn), on_start=load_strategy)


if __name__ == "__main__":
    main(sys.argv[1:])
