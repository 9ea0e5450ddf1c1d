"""Finds repeated games and deals again, as store_moves.lua does, once some games are void."""

from msgspec import Struct


class Recount(Struct):
    """It is saved with a tally, so this is part of the stored format."""

    games: set[int] = set()
    deals: set[int] = set()
    open_deals: dict[int, tuple[int, int]] = {}
    """How many games have come in, and the sum of their fingerprints."""

    def is_repeat_game(self, fingerprint: int) -> bool:
        return not _add(self.games, fingerprint)

    def is_repeat_deal(self, deal: int, size: int, fingerprint: int) -> bool:
        """Whether this game completes one that was played before."""
        whole = self.completed(deal, size, fingerprint)
        return whole is not None and not _add(self.deals, whole)

    def completed(self, deal: int, size: int, fingerprint: int) -> int | None:
        """The deal's fingerprint, if this game is its last."""
        games, total = self.open_deals.pop(deal, (0, 0))
        if games + 1 == size:
            return total + fingerprint
        self.open_deals[deal] = games + 1, total + fingerprint
        return None


def _add(seen: set[int], fingerprint: int) -> bool:
    is_new = fingerprint not in seen
    seen.add(fingerprint)
    return is_new
