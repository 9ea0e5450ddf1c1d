"""Lays a knockout out for drawing. A large one is cut into parts of a size that can be read."""

from collections.abc import Sequence
from typing import NamedTuple

from turnhall.tournaments.bracket import seed_order
from turnhall.v1.tournaments_pb2 import Pairing
from turnhall_services.web.languages import _

# In ems, so that a drawing grows with its type. Its width is also stretched to fill its place.
CARD_WIDTH = 13
CARD_HEIGHT = 3.75
_ELBOW = 0.875
_COLUMN = CARD_WIDTH + 2 * _ELBOW
_ROW = CARD_HEIGHT + 0.5
_HEADING = 1.75
_MAX_ROWS = 32
_CLOSE_UP_ROWS = 4
_CLOSE_UP_COLUMNS = 3

Round = list[Pairing]


class Card(NamedTuple):
    x: float
    y: float
    pairing: Pairing


class Heading(NamedTuple):
    x: float
    y: float
    title: str


class Drawing(NamedTuple):
    name: str
    columns: int
    width: float
    height: float
    headings: list[Heading]
    cards: list[Card]
    links: str
    """An SVG path."""


class Bracket:
    """Parts 1 to `parts` are slices of the early rounds, and part 0 is the last rounds whole."""

    def __init__(self, pairings: Sequence[Pairing]) -> None:
        rounds: dict[tuple[str, int], Round] = {}
        for pairing in pairings:
            rounds.setdefault((pairing.bracket, pairing.round), []).append(pairing)
        self._upper = [each for key, each in rounds.items() if key[0] in ("winners", "final")]
        self._lower = [each for key, each in rounds.items() if key[0] == "losers"]
        self._third = next((each for each in pairings if each.bracket == "third"), None)
        widest = max(map(len, rounds.values()), default=0)
        self.parts = widest // _MAX_ROWS if widest > _MAX_ROWS else 0
        entering = [side for pairing in pairings for side in pairing.sides if side.source < 0]
        self.seeds = {
            side.entrant: seed + 1
            for side, seed in zip(entering, seed_order(len(entering)), strict=False)
        }
        """Each entrant's seed in this bracket, which its place in the first round tells."""

    def default_part(self) -> int:
        last_rounds = self._window(self._upper, 0)
        has_begun = any(
            side.entrant >= 0 for each in last_rounds[:1] for p in each for side in p.sides
        )
        return 0 if has_begun or not self.parts else 1

    def drawings(self, part: int) -> list[Drawing]:
        upper, lower = (self._window(rounds, part) for rounds in (self._upper, self._lower))
        drawings = []
        if upper:
            name = _("Winners' bracket") if self._lower else ""
            drawings.append(_draw(name, upper, None if part else self._third))
        if lower:
            drawings.append(_draw(_("Losers' bracket"), lower, None))
        return drawings

    def close_up(self, pairing: Pairing) -> Drawing:
        """The few pairings around this one that a room can read on a screen."""
        rounds = _played(self._lower if pairing.bracket == "losers" else self._upper)
        own = next((index for index, each in enumerate(rounds) if pairing in each), len(rounds))
        first = max(0, min(own, len(rounds) - _CLOSE_UP_COLUMNS))
        shown = rounds[first : first + _CLOSE_UP_COLUMNS]
        if (parts := len(shown[0]) // _CLOSE_UP_ROWS) > 1:
            return _draw("", _sliced(shown, pairing.slot // _CLOSE_UP_ROWS, parts), None)
        return _draw("", shown, self._third)

    def _window(self, rounds: list[Round], part: int) -> list[Round]:
        if part:
            return _played(_sliced(rounds, part - 1, self.parts))
        return _played([each for each in rounds if len(each) <= _MAX_ROWS])


def _sliced(rounds: list[Round], index: int, parts: int) -> list[Round]:
    shares = [(each, len(each) // parts) for each in rounds]
    return [each[index * share : (index + 1) * share] for each, share in shares if share]


def _played(rounds: list[Round]) -> list[Round]:
    return [each for each in rounds if not all(pairing.bye for pairing in each)]


def _draw(name: str, rounds: list[Round], third: Pairing | None) -> Drawing:
    """The match for third goes under the final."""
    height = _HEADING + len(rounds[0]) * _ROW
    cards: dict[int, Card] = {}
    for column, pairings in enumerate(rounds):
        for row, pairing in enumerate(pairings):
            top = _HEADING + (row + 0.5) * (height - _HEADING) / len(pairings) - CARD_HEIGHT / 2
            if not all(side.label == "bye" for side in pairing.sides):
                cards[pairing.id] = Card(column * _COLUMN, top, pairing)
    links = [
        f"M{source.x + CARD_WIDTH} {source.y + CARD_HEIGHT / 2}"
        f"H{card.x - _ELBOW}V{card.y + CARD_HEIGHT / 2}h{_ELBOW}"
        for card in cards.values()
        for side in card.pairing.sides
        if not side.from_loser and (source := cards.get(side.source))
    ]
    headings = [Heading(column * _COLUMN, 0, each[0].title) for column, each in enumerate(rounds)]
    if third:
        final = cards[rounds[-1][0].id]
        headings.append(Heading(final.x, final.y + _ROW, third.title))
        cards[third.id] = Card(final.x, final.y + _ROW + _HEADING, third)
        height = max(height, cards[third.id].y + (_ROW + CARD_HEIGHT) / 2)
    width = (len(rounds) - 1) * _COLUMN + CARD_WIDTH
    return Drawing(name, len(rounds), width, height, headings, [*cards.values()], "".join(links))
