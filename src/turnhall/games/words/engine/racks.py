"""What the tiles kept on a rack will be worth on later turns, in points."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from pathlib import Path

from msgspec import Struct, json

from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.tiles import BLANK

FITTED_FILE = Path(__file__).with_name("racks.json")
"""Written by scripts/fit_rack_values.py."""

# Tables for other alphabets take their scale from the tiles' mean value.
_BLANK_IN_TILES = 8
_DUPLICATE_IN_TILES = -1.5


class RackValues(Struct, frozen=True):
    terms: dict[str, float]
    """By `terms_of`. A term that isn't listed is worth 0."""
    lent_blank: float
    """For a blank on the board whose letter is sure to be drawn, so that it comes back (W7)."""

    def of(self, tiles: str) -> float:
        terms = self.terms
        return sum([terms.get(term, 0.0) for term in terms_of(tiles)])


def terms_of(tiles: str) -> Iterator[str]:
    """Each tile, and each pair: pairs carry duplicates, and the balance of vowels."""
    yield from tiles
    yield from map("".join, combinations(sorted(tiles), 2))


@cache
def fitted_tables() -> dict[str, RackValues]:
    """By the built-in ruleset whose self-play gave them."""
    return json.decode(FITTED_FILE.read_bytes(), type=dict[str, RackValues])


def rack_values(rules: Rules) -> RackValues:
    """The table fitted to this alphabet, whatever the house rules; else an estimate."""
    name = fitted_name(rules)
    return fitted_tables()[name] if name else estimated_values(rules)


def fitted_name(rules: Rules) -> str | None:
    """The built-in ruleset that has this alphabet."""
    letters = set(rules.tiles.letters)
    for name, table in fitted_tables().items():
        known = letters & table.terms.keys()
        # A few letters more or fewer make the same language.
        if len(known) >= max(0.8 * len(letters), 20):
            return name
    return None


def estimated_values(rules: Rules) -> RackValues:
    """In any language a blank is worth keeping, and duplicates and high-value letters are not."""
    tiles = rules.tiles
    mean = tiles.mean_value
    terms = {letter: (mean - tiles.values[letter]) / 2 for letter in tiles.letters}
    terms |= {letter * 2: _DUPLICATE_IN_TILES * mean for letter in tiles.letters}
    terms[BLANK] = _BLANK_IN_TILES * mean
    return RackValues(terms, terms[BLANK] / 2)
