"""Ratings and sequential tests, as a pure library."""

from turnhall.ratings.bradley_terry import Rating, fit
from turnhall.ratings.evidence import Evidence

__all__ = ["Evidence", "Rating", "fit"]
