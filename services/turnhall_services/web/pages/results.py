"""A tournament's results as files, the same that `turnhall tournament export` writes."""

import io
import zipfile
from collections.abc import Generator, Sequence
from contextlib import closing

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client.protos import ruleset_from_message
from turnhall.client.result_files import GamesTable, game_file, standings_table
from turnhall.files.tables import row_writer, table_bytes
from turnhall.records.exports import files_beside
from turnhall.runtime.limits import limit
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.web.bodies import Sender
from turnhall_services.web.downloads import Chunks, Download, attachment
from turnhall_services.web.visit import Visit

_ZIPPED = {"records.zip": ".json", "sheets.zip": ".toml"}
_TIMEOUT_S = 20 * 60


def download(visit: Visit) -> Response:
    file, tournament = visit.path["kind"], visit.report.tournament
    if tournament.invitation or file not in ("standings.csv", "games.csv", *_ZIPPED):
        raise HTTPException(404)
    name = f"{tournament.settings.name}-{file}"
    if file == "standings.csv":
        table = table_bytes(*standings_table(visit.report))
        return Response(table, 200, attachment(name), "text/csv")
    if tournament.games > (most := limit("download_games")):
        raise HTTPException(
            413, f"the site gives up to {most:,} games as a file. Ask an organizer to export these."
        )
    reader = Sender(visit.user.name if visit.user else visit.address, is_user=bool(visit.user))
    if file in _ZIPPED:
        media_type, chunks = "application/zip", _zipped_games(visit, _ZIPPED[file])
    else:
        media_type, chunks = "text/csv", _games_table(visit)
    return Download(visit.site.downloads, reader, name, media_type, chunks)


def _batches(
    visit: Visit, *, with_records: bool
) -> Generator[Sequence[pb.ExportedMatch], None, None]:
    request = pb.ExportMatchesRequest(
        tournament_id=visit.report.tournament.id, with_records=with_records
    )
    replies = visit.hall.tournaments.ExportMatches(request, timeout=_TIMEOUT_S)
    try:
        for reply in replies:
            yield reply.matches
    finally:
        replies.cancel()


def _games_table(visit: Visit) -> Chunks:
    table = GamesTable(visit.report.tournament.settings)
    yield table_bytes(table.columns, ())
    with closing(_batches(visit, with_records=table.needs_records)) as batches:
        for matches in batches:
            write_row = row_writer(text := io.StringIO())
            for match in matches:
                write_row(table.row(match))
            yield text.getvalue().encode()


class _Pipe(io.RawIOBase):
    """It can't seek, so a zip file that is written to it can be sent as it grows."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = self._written, bytearray()
        return bytes(taken)


def _zipped_games(visit: Visit, suffix: str) -> Chunks:
    tournament, pipe = visit.report.tournament, _Pipe()
    with (
        zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive,
        closing(_batches(visit, with_records=True)) as batches,
    ):
        # An organizer's word list may be under copyright, so it is not put on the open web.
        if visit.user:
            ruleset = ruleset_from_message(tournament.settings.ruleset, visit.fetch)
            for name, path in files_beside(ruleset).items():
                archive.write(path, name)
        for matches in batches:
            for match in matches:
                if match.HasField("record"):
                    archive.writestr(*game_file(tournament, match, suffix, visit.fetch))
            yield pipe.take()
    yield pipe.take()
