"""A match's deal: its key, who sits where, and whether a drawn game is played again."""

import hashlib
import hmac
from collections.abc import Sequence

from turnhall.gamekit import Outcome, Ruleset
from turnhall.games.registry import game_named


def derive(secret: str, purpose: str) -> bytes:
    """A key that tells nothing of the secret, or of the keys for other purposes."""
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


def is_guarded(ruleset: Ruleset) -> bool:
    """Whether one game of a deal would help in another: by its secrets, or its dice to come."""
    return game_named(ruleset.game).is_guarded


def key_text(ruleset: Ruleset, key: bytes) -> str:
    """The key as a record gives it: empty where nothing is left to chance."""
    return key.hex() if game_named(ruleset.game).has_chance else ""


def key_hash(ruleset: Ruleset, key: bytes) -> str:
    """Published at a match's start, so that the key can't be changed afterwards."""
    return hashlib.sha256(key).hexdigest() if game_named(ruleset.game).has_chance else ""


def seated(ruleset: Ruleset, listed: Sequence[int], key: bytes, rematch: int) -> tuple[int, ...]:
    """The players in seat order. `key` is the first game's; each rematch swaps the seats."""
    seats = tuple(listed[place] for place in ruleset.seating(len(listed), key))
    return seats[::-1] if rematch % 2 else seats


def needs_rematch(ruleset: Ruleset, outcome: Outcome, rematches: int) -> bool:
    """The rule for drawn games, given how many rematches this game has had."""
    is_drawn_duel = len(outcome.winners) == len(outcome.scores) == 2
    return is_drawn_duel and ruleset.tie == "replay" and rematches < ruleset.max_replays


def fingerprint(players: Sequence[str], moves: Sequence[str], key: str) -> int:
    """The same for a game that is repeated move for move. A deal's is the sum of its games'.

    It is below 2^50, so that Redis's Lua can add them up exactly.
    """
    played = "\n".join([*players, *moves, key]).encode()
    return int.from_bytes(hashlib.blake2b(played, digest_size=7).digest()) >> 6
