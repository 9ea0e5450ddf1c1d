"""The house bots. `house/GAME.py` exports `STRATEGIES` and `PLACEMENTS`, each by bot name."""

HOUSE_BOTS = ("random", "greedy", "strong")
HOUSE_PREFIX = "house:"
HOUSE_REFERENCES = tuple(HOUSE_PREFIX + name for name in HOUSE_BOTS)
