"""Ratings and sequential tests, as a pure library.

`evidence` holds results, and `results_table` reads them from a file. `bradley_terry` rates them,
with the numerical work in `solver` and `laplacians`. `sprt` and `margins` test one bot against
another, and play no part in a rating.
"""

from turnhall.ratings.bradley_terry import Rating, fit
from turnhall.ratings.evidence import Evidence

__all__ = ["Evidence", "Rating", "fit"]
