"""The results of a comparison or a tuning, in pairs of games, from the first entrant's side."""

from typing import Literal

from msgspec import Struct

from turnhall.tournaments.results import WALKOVER, Result

Judge = Literal["wins", "margin"]


class PlayedGame(Struct, frozen=True, gc=False):
    half_points: int
    margin: int
    forfeits: tuple[str, str]
    """The first entrant's cause and the second's."""
    is_repeat: bool
    """It completed a pair that had been played before."""

    @classmethod
    def of(cls, result: Result) -> "PlayedGame":
        own = result.seats.index(0)
        rival = 1 - own
        lead = result.ranks[rival] - result.ranks[own]
        # The loser's spread, since a bot that forfeits while ahead must not get a winning margin.
        size = max(1, -result.spreads[rival if lead > 0 else own])
        sign = (lead > 0) - (lead < 0)
        forfeits = result.forfeits[own], result.forfeits[rival]
        return cls(1 + sign, sign * size, forfeits, result.repeat_deal)


GamePair = tuple[PlayedGame, PlayedGame]


class PairsInOrder:
    """Gives pairs out in the order of the schedule, so that no figure depends on the workers."""

    def __init__(self) -> None:
        self.results_read = 0
        self.taken = 0
        self._waiting: dict[int, PlayedGame] = {}

    def add(self, result: Result) -> None:
        self.results_read += 1
        self._waiting[result.number] = PlayedGame.of(result)

    def has_next(self) -> bool:
        return 2 * self.taken in self._waiting and 2 * self.taken + 1 in self._waiting

    def take(self) -> GamePair | None:
        """None for a pair that is no evidence, since one of its games was not played."""
        pair = self._waiting.pop(2 * self.taken), self._waiting.pop(2 * self.taken + 1)
        self.taken += 1
        return None if any(WALKOVER in game.forfeits for game in pair) else pair
