"""A record in the other formats that a game can be saved in."""

from turnhall.gamekit import Fetch
from turnhall.matches.record import Record, replay, ruleset_of
from turnhall.records.sheet_writer import write_sheet


def sheet_text(record: Record, fetch: Fetch) -> str:
    """The game as a sheet. Write `files_beside(ruleset)` in the same folder."""
    ruleset = ruleset_of(record.ruleset, fetch)
    draws = replay(record, fetch).state.draws() if record.key else None
    moves = [(move.move, move.forfeit) for move in record.moves]
    return write_sheet(ruleset, record.players, draws, moves, record.match)


def gcg_text(record: Record, fetch: Fetch) -> str:
    """The game as GCG. Raises `InputError` unless it is two-player `classic`."""
    from turnhall.records.gcg.writer import write_gcg

    played = replay(record, fetch)
    ruleset = ruleset_of(record.ruleset, fetch)
    return write_gcg(record.players, ruleset, played.states, played.rulings)
