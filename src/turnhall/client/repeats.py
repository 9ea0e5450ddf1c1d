"""Finds the deals of an export that the same bots have already played move for move."""

from turnhall.matches.deals import fingerprint
from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import tournaments_pb2 as pb


class Repeats:
    """Marks the later deal by number, so that two runs with one seed export the same bytes.

    The hall finds as many, but marks whichever ended later, which depends on timing.
    """

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._deal = -1
        self._games: list[int] = []

    def completes_one(self, match: pb.ExportedMatch) -> bool:
        """Give it each match in order of number, so that a deal's games come together."""
        game = match.summary
        if game.deal != self._deal:
            self._deal, self._games = game.deal, []
        if WALKOVER in game.forfeits or not match.HasField("record"):
            return False
        seats = [str(player.entrant) for player in game.players]
        moves = [move.move for move in match.record.moves]
        self._games.append(fingerprint(seats, moves, match.record.key))
        if len(self._games) < len(seats):
            return False
        # A sum, since the seatings may come in another order.
        of_deal = sum(self._games)
        is_repeat = of_deal in self._seen
        self._seen.add(of_deal)
        return is_repeat
