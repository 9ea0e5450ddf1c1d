"""A contest's bots belong to owners called "CONTEST:TEAM". No user's name has a colon."""


def contest_of(owner: str) -> str:
    """Empty for a user."""
    return owner.rpartition(":")[0]
