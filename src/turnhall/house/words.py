"""The house bots of the word game."""

from collections.abc import Callable

from turnhall.sdk import Turn


def play_random(turn: Turn) -> str:
    """Any of the placements listed."""
    placements = turn.view["placements"]
    return str(turn.random.choice(placements)["move"]) if placements else _without_placing(turn)


def play_greedy(turn: Turn) -> str:
    """The placement that scores most."""
    placements = turn.view["placements"]
    return str(placements[0]["move"]) if placements else _without_placing(turn)


def _without_placing(turn: Turn) -> str:
    if turn.view["asked"] == "challenge":
        return "accept"
    # While the bag holds anything, the rack is full.
    return "exchange" if turn.view["bag"] >= len(turn.view["rack"]) else "pass"


STRATEGIES: dict[str, Callable[[Turn], str]] = {
    "random": play_random,
    "greedy": play_greedy,
    "strong": play_greedy,
}
PLACEMENTS = {"random": 20, "greedy": 1, "strong": 1}
