"""Results and games as files, the same that `tournament export` and `bot export` write."""

import io
import zipfile
from collections.abc import Generator, Sequence
from contextlib import closing

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client.result_files import GamesTable, game_file, keeper_of_files, standings_table
from turnhall.files.tables import row_writer, table_bytes
from turnhall.runtime.limits import limit
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.web.downloads import Chunks, attachment
from turnhall_services.web.pages import bots, tournaments
from turnhall_services.web.visit import Visit

_ZIPPED = {"records.zip": ".json", "sheets.zip": ".toml"}
_TIMEOUT_S = 20 * 60
_INCOMPLETE = (
    "The site gives {:,} games at most. `turnhall bot export` writes them all.\n"  # untranslated
)


def download(visit: Visit) -> Response:
    file, tournament = visit.path["kind"], visit.report.tournament
    if tournament.restricted or file not in ("standings.csv", "games.csv", *_ZIPPED):
        raise HTTPException(404)
    name = f"{tournament.settings.name}-{file}"
    if file == "standings.csv":
        table = table_bytes(*standings_table(visit.report))
        return Response(table, 200, attachment(name), "text/csv")
    request = _export_request(visit, tournaments.games_asked_for(visit))
    is_whole = not (request.entrants or request.forfeits_only or request.HasField("pairing"))
    # A filtered archive is cut off at the limit, with a note inside. A table has no room for one.
    if (is_whole or file not in _ZIPPED) and tournament.games > (most := limit("download_games")):
        raise HTTPException(
            413, f"the site gives up to {most:,} games as a file. Ask an organizer to export these."
        )
    if file in _ZIPPED:
        return visit.download(
            name, "application/zip", _zipped_games(visit, request, tournament, _ZIPPED[file])
        )
    return visit.download(name, "text/csv", _games_table(visit, request))


def download_bot_games(visit: Visit) -> Response:
    """Those of its newest tournaments, up to the limit."""
    if (file := visit.path["kind"]) not in _ZIPPED:
        raise HTTPException(404)
    request = _export_request(visit, bots.games_asked_for(visit)[0])
    name = f"{request.bot.replace('/', '-')}-{file}"
    return visit.download(
        name, "application/zip", _zipped_games(visit, request, None, _ZIPPED[file])
    )


def _export_request(visit: Visit, listed: pb.ListMatchesRequest) -> pb.ExportMatchesRequest:
    given = {field.name: value for field, value in listed.ListFields()}
    return pb.ExportMatchesRequest(**given, forfeits_only=visit.query.flag("forfeits"))


def _batches(
    visit: Visit, request: pb.ExportMatchesRequest, *, with_records: bool
) -> Generator[Sequence[pb.ExportedMatch], None, None]:
    request.with_records = with_records
    replies = visit.hall.tournaments.ExportMatches(request, timeout=_TIMEOUT_S)
    try:
        for reply in replies:
            yield reply.matches
    finally:
        replies.cancel()


def _games_table(visit: Visit, request: pb.ExportMatchesRequest) -> Chunks:
    table = GamesTable(visit.report.tournament.settings)
    yield table_bytes(table.columns, ())
    with closing(_batches(visit, request, with_records=table.needs_records)) as batches:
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


def _zipped_games(
    visit: Visit, request: pb.ExportMatchesRequest, tournament: pb.Tournament | None, suffix: str
) -> Chunks:
    pipe, room = _Pipe(), limit("download_games")
    with (
        zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive,
        closing(_batches(visit, request, with_records=True)) as batches,
    ):
        keep_files_of = keeper_of_files(visit.fetch, lambda name, path: archive.write(path, name))
        for matches in batches:
            for match in (each for each in matches[:room] if each.HasField("record")):
                # An organizer's word list may be under copyright, so it is not on the open web.
                if visit.user:
                    keep_files_of(match.record.ruleset)
                archive.writestr(*game_file(tournament, match, suffix, visit.fetch))
            yield pipe.take()
            if (room := room - len(matches)) < 0:
                archive.writestr("INCOMPLETE.txt", _INCOMPLETE.format(limit("download_games")))
                break
    yield pipe.take()
