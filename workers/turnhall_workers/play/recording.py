"""The record of a match that was played with no hall."""

from collections.abc import Sequence

from turnhall.bots.messages import turn_seed
from turnhall.bots.params import values_json
from turnhall.house import HOUSE_PREFIX
from turnhall.matches.record import Record, RecordedMove, RecordedSeat, record_of
from turnhall.matches.replay import Replay
from turnhall_workers.play.seats import MatchSetup, TimedMove
from turnhall_workers.sandbox import Program


def record_match(
    setup: MatchSetup,
    names: Sequence[str],
    programs: Sequence[Program | None],
    moves: Sequence[TimedMove],
) -> Record:
    """A seat that is no process has None for its program."""
    played = Replay(setup.ruleset.start(len(names), setup.deal))
    played.play((move.seat, move.move) for move in moves)
    recorded = []
    for at, (move, ruling) in enumerate(zip(moves, played.rulings, strict=True)):
        is_opening = at < len(setup.opening)
        seed = (
            turn_seed(setup.seeds[move.seat], at) if programs[move.seat] and not is_opening else 0
        )
        notes = move.time_ms, move.remark, move.forfeit, move.cpu_ms, seed, is_opening
        recorded.append(RecordedMove(move.seat, move.move, ruling.points, *notes))
    assert setup.deal.key is not None and played.state.outcome is not None
    return record_of(
        setup.name,
        setup.ruleset,
        names,
        setup.deal.key,
        recorded,
        played.state.outcome,
        name=setup.name,
        seats=[_seat(setup, program) if program else RecordedSeat() for program in programs],
        draws=setup.deal.draws or "",
    )


def _seat(setup: MatchSetup, program: Program) -> RecordedSeat:
    is_house = program.name.startswith(HOUSE_PREFIX)
    return RecordedSeat(
        bot=program.name if is_house else "",
        owner="house" if is_house else "",
        version=int(is_house),
        clock=setup.clock,
        params_json=values_json(program.params),
        placements=program.placements,
        redemptions=program.redemptions,
    )
