"""Archived games, in the file store. A segment is a run of a tournament's results, as counted.

It has two files under archives/ID/, so that lists needn't read the moves. Each is named by its
content's hash, so no file ever changes, and a coordinator that loses a race overwrites nothing.
"""

import hashlib
import zlib
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from turnhall.tournaments.blocks import Block, decode_block
from turnhall.tournaments.results import Result
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import encode
from turnhall_services.store.files import DataLoss, Files, Shelf
from turnhall_services.store.ids import MatchId

# How many game numbers share a field of archive:numbers, or a file of format 1.
THOUSAND = 1000

Records = dict[str, bytes]
"""As in a tournament's `records` key."""

_decode_result = msgspec.msgpack.Decoder(Result).decode


class _SegmentFile(Struct):
    """This is part of the stored format. Results and blocks are as they were in Redis."""

    results: list[bytes]
    blocks: list[bytes]
    """Of a ladder: the next ones in order, which needn't be those of these results."""
    records_file: str
    """Empty if format 1 had archived the records already."""


class Segment(NamedTuple):
    results: list[Result]
    blocks: list[Block]
    records_file: str


def decode_result(stored: bytes) -> Result:
    """The first byte holds the flags of store_moves.lua."""
    result, flags = _decode_result(stored[1:]), stored[0]
    if not flags:
        return result
    return replace(
        result,
        repeat_game=bool(flags & 1),
        repeat_deal=bool(flags & 2),
        repeat_anywhere=bool(flags & 4),
    )


class Segments:
    """Every read raises `DataLoss` if its file is missing or damaged."""

    def __init__(self, connection: Connection, files: Files) -> None:
        self._redis = connection.redis
        self._files = files
        self.read = lru_cache(maxsize=32)(self._read_segment)
        self._records = lru_cache(maxsize=4)(self._read_records)
        self._format_1_records = lru_cache(maxsize=4)(self._read_format_1_records)

    def write(
        self, tournament_id: str, results: list[bytes], blocks: list[bytes], records: Records
    ) -> str:
        """Return the name of the segment's file."""
        records_file = self._write(tournament_id, encode(records)) if records else ""
        content = encode(_SegmentFile(results, blocks, records_file))
        return self._write(tournament_id, zlib.compress(content))

    def records(self, ids: list[MatchId]) -> list[Records | None]:
        """For each of one tournament's games, the records of its segment, if it has any."""
        tournament_id, found = ids[0].tournament, dict[tuple[int, int], Records | None]()
        takes = {(match_id.number, match_id.take) for match_id in ids}
        for file in self._files_spanning(tournament_id, {number for number, _ in takes}):
            if not takes <= found.keys():
                results, _, records_file = self.read(tournament_id, file)
                own = takes.intersection((result.number, result.take) for result in results)
                records = (
                    self._records(tournament_id, records_file) if own and records_file else None
                )
                found |= dict.fromkeys(own, records)
        return [found.get((match_id.number, match_id.take)) for match_id in ids]

    def format_1_records(self, match_id: MatchId) -> Records:
        """Format 1 archived only records, a thousand game numbers to a file."""
        return self._format_1_records(f"{match_id.tournament}/{match_id.number // THOUSAND}")

    def _files_spanning(self, tournament_id: str, numbers: set[int]) -> list[str]:
        thousands = sorted({number // THOUSAND for number in numbers})
        fields = self._redis.hmget(keys.tournament(tournament_id, "archive:numbers"), thousands)
        spans = [map(int, span.split()) for span in b"".join(filter(None, fields)).split(b",")[:-1]]
        segments = {at for at, low, high in spans if any(low <= each <= high for each in numbers)}
        files = keys.tournament(tournament_id, "archive:segments")
        return [self._redis.lindex(files, segment).decode() for segment in sorted(segments)]

    def _write(self, tournament_id: str, content: bytes) -> str:
        self._files.write(
            Shelf.ARCHIVES, f"{tournament_id}/{(file := archive_hash(content))}", content
        )
        return file

    def _content(self, name: str) -> bytes:
        if (content := self._files.read(Shelf.ARCHIVES, name)) is None:
            raise DataLoss(Shelf.ARCHIVES, name, "missing from")
        return content

    def _checked(self, tournament_id: str, file: str) -> bytes:
        if archive_hash(content := self._content(name := f"{tournament_id}/{file}")) != file:
            raise DataLoss(Shelf.ARCHIVES, name, "damaged in")
        return content

    def _read_segment(self, tournament_id: str, file: str) -> Segment:
        content = zlib.decompress(self._checked(tournament_id, file))
        stored = msgspec.msgpack.decode(content, type=_SegmentFile)
        results, blocks = map(decode_result, stored.results), map(decode_block, stored.blocks)
        return Segment([*results], [*blocks], stored.records_file)

    def _read_records(self, tournament_id: str, file: str) -> Records:
        return msgspec.msgpack.decode(self._checked(tournament_id, file), type=Records)

    def _read_format_1_records(self, name: str) -> Records:
        try:
            return msgspec.msgpack.decode(self._content(name), type=Records)
        except msgspec.DecodeError:
            raise DataLoss(Shelf.ARCHIVES, name, "damaged in") from None


def format_1_files(done: bytes) -> list[str]:
    """The names of those that hold the records of the games in a tournament's `done` bitmap."""
    step = THOUSAND // 8
    return [str(at // step) for at in range(0, len(done), step) if any(done[at : at + step])]


def records_file_of(content: bytes) -> str | None:
    """What a segment's file names, and None for a file of records."""
    try:
        return msgspec.msgpack.decode(zlib.decompress(content), type=_SegmentFile).records_file
    except zlib.error:
        return None


def archive_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
