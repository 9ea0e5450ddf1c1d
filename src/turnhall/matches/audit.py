"""Referees an exported record, and holds it to everything that it claims."""

import hashlib

from turnhall.files.document import shown
from turnhall.gamekit import Fault, Fetch, Replayed, Verdict
from turnhall.games.registry import game_named
from turnhall.matches.record import Record, deal_of, ruleset_of
from turnhall.matches.verdict import referee_moves


def referee_record(record: Record, fetch: Fetch) -> Replayed:
    ruleset, deal = ruleset_of(record.ruleset, fetch), deal_of(record)
    moves = [(move.seat, move.move) for move in record.moves]
    replayed = referee_moves(ruleset, record.players, deal, moves)
    verdict = replayed.verdict
    verdict.opening = record.opening_length
    verdict.forfeits = {at: move.forfeit for at, move in enumerate(record.moves) if move.forfeit}
    if deal.key is not None and hashlib.sha256(deal.key).hexdigest() != record.key_hash.lower():
        message = "the key is not the one whose hash the match published at its start."
        verdict.error = Fault(None, "WRONG_KEY", "record", message)
    elif game_named(ruleset.game).has_chance and deal.key is None:
        verdict.error = _wrong_claim(record, verdict) or verdict.error
        verdict.skipped = (*verdict.skipped, "the final scores and winners")
        verdict.notices = ("the record has no key: it is withheld while the deal is in play.",)
    else:
        verdict.error = (
            _wrong_claim(record, verdict) or verdict.error or _wrong_result(record, verdict)
        )
    return replayed


def _wrong_claim(record: Record, verdict: Verdict) -> Fault | None:
    for number, (recorded, ruling) in enumerate(
        zip(record.moves, verdict.rulings, strict=False), 1
    ):
        if recorded.points != ruling.points:
            message = f"{ruling.move}: recorded {recorded.points}, computed {ruling.points}."
            return Fault(number, "WRONG_SCORE", ruling.rule, message)
        if recorded.forfeit and ruling.move != "resign":
            message = f"{ruling.move} is marked as a forfeit, which only resign can be."
            return Fault(number, "WRONG_RESULT", "G3", message)
    return None


def _wrong_result(record: Record, verdict: Verdict) -> Fault | None:
    if record.scores != list(verdict.scores):
        message = f"the scores: recorded {record.scores[:8]}, computed {list(verdict.scores)}."
        return Fault(None, "WRONG_SCORE", "G4", message)
    if sorted(record.winners) != sorted(verdict.winners):
        computed = list(verdict.winners) or "an unfinished game"
        message = f"the winning seats: recorded {record.winners[:8]}, computed {computed}."
        return Fault(None, "WRONG_RESULT", "G4", message)
    if record.reason not in ("", verdict.reason):
        message = (
            f"why it ended: recorded {shown(record.reason)}, computed {shown(verdict.reason)}."
        )
        return Fault(None, "WRONG_RESULT", verdict.rule or "G4", message)
    return None
