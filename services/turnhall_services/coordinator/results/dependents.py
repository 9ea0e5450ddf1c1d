"""The pairings that a correction has put in question, as the API shows them."""

from collections.abc import Iterable, Sequence

from turnhall.tournaments.blocks import ScheduledGame
from turnhall.tournaments.redraw import Redraw, redraw
from turnhall.v1 import corrections_pb2 as pb
from turnhall.v1 import records_pb2
from turnhall_services.coordinator.results.tallies import Snapshot
from turnhall_services.lookup.to_proto import player_to_proto
from turnhall_services.store.documents import EventState, Tournament

_MAX_PAIRINGS = 100


def redraw_of(snapshot: Snapshot) -> Redraw | None:
    """None too while games are being replayed, since nobody can tell yet."""
    tournament, blocks, tally = snapshot
    if tournament.replaying or tournament.state is EventState.CANCELLED:
        return None
    return redraw(
        tournament.plan,
        len(tournament.entrants),
        blocks,
        tally,
        tournament.withdrawn_entrants(),
        is_finished=tournament.state is EventState.FINISHED,
    )


def dependents_to_proto(
    tournament: Tournament, drawn: Redraw | None, at_stake: Sequence[ScheduledGame] = ()
) -> pb.Dependents | None:
    if not (drawn or at_stake):
        return None
    games = {game.number: game for game in (*(drawn.dropped if drawn else ()), *at_stake)}
    pairings = {(game.stage, game.pairing): game for _, game in sorted(games.items())[::-1]}
    shown = pb.Dependents(
        advancing=players(tournament, drawn.advancing if drawn else ()),
        displaced=players(tournament, drawn.displaced if drawn else ()),
        pairing_count=len(pairings),
        games=len(games),
        new_games=len(drawn.added) if drawn else 0,
    )
    for game in sorted(pairings.values(), key=lambda game: game.number)[:_MAX_PAIRINGS]:
        shown.pairings.add(
            stage=game.stage, round=game.round, players=players(tournament, game.seats)
        )
    return shown


def players(tournament: Tournament, entrants: Iterable[int]) -> list[records_pb2.Player]:
    return [player_to_proto(tournament.entrants[index], index) for index in entrants]
