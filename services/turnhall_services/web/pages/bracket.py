"""Lays a knockout out for drawing. A large one is cut into parts of a size that can be read."""

from collections.abc import Sequence
from typing import NamedTuple

from turnhall.tournaments.bracket import seed_order
from turnhall.v1.tournaments_pb2 import Pairing

CARD_WIDTH = 176
CARD_HEIGHT = 48
_ELBOW = 12
_COLUMN = CARD_WIDTH + 2 * _ELBOW
_ROW = CARD_HEIGHT + 8
_HEADING = 28
_MAX_ROWS = 32

Round = list[Pairing]


class Card(NamedTuple):
    x: float
    y: float
    pairing: Pairing


class Drawing(NamedTuple):
    name: str
    width: float
    height: float
    headings: list[tuple[int, str]]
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
        self._third = [each for key, each in rounds.items() if key[0] == "third"]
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
        named = {
            "Winners' bracket" if self._lower else "": self._upper,
            "Losers' bracket": self._lower,
            "Third place": [] if part else self._third,
        }
        windows = {name: self._window(rounds, part) for name, rounds in named.items()}
        return [_draw(name, rounds) for name, rounds in windows.items() if rounds]

    def _window(self, rounds: list[Round], part: int) -> list[Round]:
        if part:
            shares = [(each, len(each) // self.parts) for each in rounds]
            rounds = [each[(part - 1) * share : part * share] for each, share in shares if share]
        else:
            rounds = [each for each in rounds if len(each) <= _MAX_ROWS]
        return [each for each in rounds if not all(pairing.bye for pairing in each)]


def _draw(name: str, rounds: list[Round]) -> Drawing:
    height = len(rounds[0]) * _ROW
    cards: dict[int, Card] = {}
    for column, pairings in enumerate(rounds):
        for row, pairing in enumerate(pairings):
            top = _HEADING + (row + 0.5) * height / len(pairings) - CARD_HEIGHT / 2
            if not all(side.label == "bye" for side in pairing.sides):
                cards[pairing.id] = Card(column * _COLUMN, top, pairing)
    links = [
        f"M{source.x + CARD_WIDTH} {source.y + CARD_HEIGHT / 2}"
        f"H{card.x - _ELBOW}V{card.y + CARD_HEIGHT / 2}h{_ELBOW}"
        for card in cards.values()
        for side in card.pairing.sides
        if not side.from_loser and (source := cards.get(side.source))
    ]
    headings = [(column * _COLUMN, each[0].title) for column, each in enumerate(rounds)]
    width = (len(rounds) - 1) * _COLUMN + CARD_WIDTH
    return Drawing(name, width, _HEADING + height, headings, list(cards.values()), "".join(links))
