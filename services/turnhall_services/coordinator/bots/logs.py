"""What the caller's bots logged in one match."""

from turnhall.runtime.limits import KB, limit
from turnhall.v1 import bots_pb2 as pb
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.to_proto import player_to_proto
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed
from turnhall_services.store import Store
from turnhall_services.store.documents import DELETED_USER, MoveLog
from turnhall_services.store.files import Shelf

# A client takes 64 MB at once, and a byte that is no UTF-8 is sent as three.
_MAX_LOGS_BYTES = 20 * 1024 * KB


def logs_of(store: Store, fixture: Fixture, caller: Caller) -> list[pb.BotLog]:
    seats = [
        seat
        for seat in range(len(fixture.entrants))
        if (version := fixture.player(seat).version)
        and caller.may_see_source_of(version.owner)
        and not DELETED_USER.fullmatch(version.owner)
    ]
    if not seats:
        raise NotAllowed("only its owner and the organizers see a bot's logs.")
    log = fixture.open_log(store, "the logs wait")
    size = min(limit("bot_log_kb") * KB, _MAX_LOGS_BYTES // len(seats))
    return [_log_of(store, fixture, log, seat, size) for seat in seats]


def _log_of(store: Store, fixture: Fixture, log: MoveLog, seat: int, size: int) -> pb.BotLog:
    pieces = [store.files.read(Shelf.LOGS, name) for s, name in log.logs if s == seat]
    text = b"".join(piece or b"" for piece in pieces)[-size:]
    shown = pb.BotLog(
        seat=seat,
        player=player_to_proto(fixture.player(seat), fixture.entrants[seat]),
        log=text.decode(errors="replace"),
        expired=None in pieces,
    )
    for note in log.notes:
        if note.forfeit and log.seats[note.index] == seat:
            shown.forfeit, shown.detail = note.forfeit, note.detail
            shown.forfeit_move = note.index + 1
    return shown
