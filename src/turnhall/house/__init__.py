"""The house bots' names. Each game's descriptor gives their strategies."""

HOUSE_BOTS = ("random", "greedy", "strong", "expert")
HOUSE_PREFIX = "house:"
HOUSE_REFERENCES = tuple(HOUSE_PREFIX + name for name in HOUSE_BOTS)
# For the demo and a form's default, since the expert thinks for much of its clock.
QUICK_HOUSE_REFERENCES = HOUSE_REFERENCES[:-1]
