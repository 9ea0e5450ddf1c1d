"""The house bots' names. Each game's descriptor gives their strategies."""

HOUSE_BOTS = ("random", "greedy", "strong")
HOUSE_PREFIX = "house:"
HOUSE_REFERENCES = tuple(HOUSE_PREFIX + name for name in HOUSE_BOTS)
