"""How a search ends early. Apart from the loop, so that both its forms raise the same class."""


class OutOfBudget(Exception):
    """The search has used its nodes, was told to stop, or was given too many chains to try."""
