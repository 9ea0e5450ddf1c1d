"""What must be stored once moves have been accepted: the moves, and a result or a wait."""

from turnhall.gamekit import Outcome
from turnhall.matches.deals import needs_rematch
from turnhall.runtime.limits import DAY_MS, limit
from turnhall.tournaments.results import WALKOVER, Result, as_walkover
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.store.documents import Friendly, MoveLog, encode
from turnhall_services.store.matches import Batch, Ending, Write, turns_key_of

# Allowed to a person or a remote bot on each move, for the network.
NETWORK_GRACE_MS = 500


def batch_for(after: MatchPosition, added: MoveLog, lag: tuple[int, int] | None) -> Batch:
    """`after` is the position once `added` has been played."""
    match_id, state = after.fixture.id, after.state
    write = Write(
        match_id.tournament,
        match_id.number,
        match_id.rematch,
        match_id.game,
        after=after.move_count - len(added.moves),
        count=after.move_count,
        lag=lag,
        take=match_id.take,
    )
    if state.outcome is not None:
        return _final_batch(after, state.outcome, write)
    write.scores = " ".join(map(str, state.scores))
    player = after.fixture.player(state.to_move)
    if player.is_external and after.move_count >= len(after.fixture.opening):
        write.deadline_ms = after.since_ms + wait_limit_ms(after)
        write.turns_key = turns_key_of(player.version.reference) if player.version else None
    return Batch(write, encode(added))


def wait_limit_ms(position: MatchPosition) -> int:
    """How long a parked match waits for a person's move, or for a remote bot to take its turn."""
    if position.fixture.player(position.state.to_move).version:
        return 1000 * limit("reconnect_seconds")
    if position.fixture.is_on_clock(position.state.to_move):
        return position.allowance_ms() + NETWORK_GRACE_MS
    return DAY_MS * limit("idle_match_days")


def _final_batch(after: MatchPosition, outcome: Outcome, write: Write) -> Batch:
    fixture, log = after.fixture, after.log
    game, ruleset = fixture.game, fixture.ruleset
    # A bot may have been withdrawn since this match's first moves.
    event = fixture.schedule.latest() if write.after else fixture.event
    forfeits = [""] * len(fixture.entrants)
    for note in log.notes:
        if note.forfeit:
            forfeits[log.seats[note.index]] = note.forfeit
    players = [event.entrants[entrant] for entrant in fixture.entrants]
    result = Result(
        game.number,
        game.stage,
        game.pairing,
        game.deal,
        game.deal_size,
        fixture.entrants,
        outcome.ranks,
        outcome.scores,
        outcome.spreads,
        tuple(forfeits),
        fixture.id.rematch,
        take=fixture.id.take,
    )
    withdrawn = [p.withdrawn or c == WALKOVER for p, c in zip(players, forfeits, strict=True)]
    has_withdrawn_bot = any(withdrawn)
    if log.is_cancelled:
        withdrawn, result.spreads = [True] * len(players), (0,) * len(players)
    if any(withdrawn):
        # The moves can't be relied on for this: a rival may forfeit before the seat's turn comes.
        result = as_walkover(result, withdrawn)
    write.remotes = [
        turns_key_of(p.version.reference) for p in players if p.version and p.version.remote
    ]
    write.ending = Ending(
        game.deal,
        game.deal_size,
        fixture.fingerprint(log),
        fixture.entrants,
        [cause for cause in result.forfeits if cause],
    )
    # It is never played again, since its seat tokens and links belong to one match.
    if isinstance(event, Friendly):
        write.ending.keep_ms = DAY_MS * limit("friendly_days")
        return Batch(write, log.packed())
    # A ladder owes no bot a game, and how many it had scheduled ahead is chance.
    write.ending.is_dropped = has_withdrawn_bot and event.plan.is_ladder
    write.ending.play_again = needs_rematch(ruleset, outcome, fixture.id.rematch) and not any(
        withdrawn
    )
    return Batch(write, log.packed(), encode(result))
