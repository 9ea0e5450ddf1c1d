"""The house bots. `house/GAME.py` exports `STRATEGIES` and `PLACEMENTS`, each by bot name."""

HOUSE_BOTS = ("random", "greedy", "strong")
