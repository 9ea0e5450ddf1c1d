"""A match's moves."""

import zlib
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from turnhall.matches.record import CANCELLED


class Note(Struct, array_like=True):
    """What one move carries besides its notation and time."""

    index: int
    remark: str = ""
    forfeit: str = ""
    detail: str = ""


class MoveLog(Struct, array_like=True, gc=False):
    """Consecutive moves, column by column, which is small and compresses well."""

    seats: list[int] = []
    moves: list[str] = []
    times_ms: list[int] = []
    notes: list[Note] = []
    """Indexed from the match's first move."""
    logs: list[tuple[int, str]] = []
    """A seat, and where in the file store a piece of its bot's log is."""
    cpu_ms: list[int] = []
    """Empty where no move's processor time is known."""
    workers: list[str] = []
    """Those that played these moves, in order."""

    @property
    def is_cancelled(self) -> bool:
        return bool(self.notes) and self.notes[-1].forfeit == CANCELLED

    def cpu_times(self) -> list[int]:
        return self.cpu_ms or [0] * len(self.moves)

    def packed(self) -> bytes:
        # A small window and table: setting up zlib's default ones costs more than the work.
        packer = zlib.compressobj(1, zlib.DEFLATED, -10, 3)
        return packer.compress(msgspec.msgpack.encode(self)) + packer.flush()


def joined(logs: Iterable[MoveLog]) -> MoveLog:
    whole = MoveLog()
    for log in logs:
        if log.cpu_ms and not whole.cpu_ms:
            whole.cpu_ms = whole.cpu_times() + log.cpu_ms
        elif whole.cpu_ms:
            whole.cpu_ms += log.cpu_times()
        for worker in log.workers:
            if whole.workers[-1:] != [worker]:
                whole.workers.append(worker)
        whole.seats += log.seats
        whole.moves += log.moves
        whole.times_ms += log.times_ms
        whole.notes += log.notes
        whole.logs += log.logs
    return whole


decode_move_log = msgspec.msgpack.Decoder(MoveLog).decode


def unpack_move_log(packed: bytes) -> MoveLog:
    return decode_move_log(zlib.decompress(packed, -15))
