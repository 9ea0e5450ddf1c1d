"""How a search ends early. It is not in loop.py, so that the compiled copy raises it too."""


class OutOfBudget(Exception):
    """The search has used its nodes, was told to stop, or was given too many chains to try."""
