"""Finds the deals of an export that the same bots have already played move for move."""

import hashlib

from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import tournaments_pb2 as pb


class Repeats:
    """It finds as many as the hall, which marks whichever ended later: that depends on timing."""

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
        played = "\n".join([*seats, *(move.move for move in match.record.moves), match.record.key])
        self._games.append(int.from_bytes(hashlib.blake2b(played.encode(), digest_size=8).digest()))
        if len(self._games) < len(seats):
            return False
        # A sum, since the seatings may come in another order.
        fingerprint = sum(self._games)
        is_repeat = fingerprint in self._seen
        self._seen.add(fingerprint)
        return is_repeat
