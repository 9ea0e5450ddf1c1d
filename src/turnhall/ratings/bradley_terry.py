"""Ratings on the Elo scale, with 95% intervals."""

from msgspec import Struct

from turnhall.ratings.evidence import Evidence

CENTRE = 1500.0
# The prior: how far apart bots are thought to be before any game, as a standard deviation.
PRIOR_ELO = 500.0
Z_95 = 1.959964
# Whole-number displays would show anything less as "± 0".
MIN_MARGIN_ELO = 1.0


class Rating(Struct, frozen=True, gc=False):
    rating: float
    low: float
    high: float


UNRATED = Rating(CENTRE, round(CENTRE - Z_95 * PRIOR_ELO, 2), round(CENTRE + Z_95 * PRIOR_ELO, 2))


def fit(evidence: Evidence, players: int) -> list[Rating]:
    """Rate players 0 to `players` - 1 jointly. Those who have played average 1500.

    Memory grows with the square, and time with the cube, of the largest island of players,
    unless most of them have few opponents.
    """
    ratings = [UNRATED] * players
    islands = evidence.islands()
    if not islands:
        return ratings
    # NumPy takes a tenth of a second to import, which only those who need ratings should pay.
    from turnhall.ratings.solver import estimate

    for player, found in estimate(evidence, islands, PRIOR_ELO).items():
        margin = max(Z_95 * found.error_elo, MIN_MARGIN_ELO)
        ratings[player] = Rating(
            round(CENTRE + found.elo, 2),
            round(CENTRE + min(found.elo, found.distinct_elo) - margin, 2),
            round(CENTRE + max(found.elo, found.distinct_elo) + margin, 2),
        )
    return ratings


def island_notices(evidence: Evidence) -> list[str]:
    islands = len(evidence.islands())
    if islands < 2:
        return []
    return [
        f"The bots form {islands:,} groups that never met, even through others. Ratings compare"
        " bots only within a group, so the intervals are wide."
    ]
