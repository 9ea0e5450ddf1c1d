"""Writes a tournament as files, one match at a time, so that its size doesn't matter."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from turnhall.cli.common.output import counted, notice
from turnhall.cli.common.tournaments.out_folder import FILES, SUFFIXES, Format, OutFolder
from turnhall.client import HallClient
from turnhall.client.protos import record_from_message
from turnhall.client.result_files import GamesTable, game_file, standings_table
from turnhall.client.transfers import fetch_file, fetch_ruleset
from turnhall.files.tables import row_writer, write_table
from turnhall.matches.record import record_json
from turnhall.records.exports import files_beside
from turnhall.v1 import tournaments_pb2 as pb

_TABLES = {Format.CSV, Format.EXCEL}

Write = Callable[[pb.ExportedMatch], None]


def export(
    client: HallClient,
    report: pb.GetTournamentResponse,
    out: OutFolder,
    max_replays: int | None = None,
) -> int:
    """Return how many games there were."""
    games, notices = 0, []
    with out.replacing(report.tournament.id) as folder:
        if Format.HTML in out.formats:
            # The site's libraries are heavy, and no other format needs them.
            from turnhall_services.web.pages.publishing.writer import write_site

            [site] = write_site(client, [report.tournament.id], folder, max_replays=max_replays)
            games, notices = site.games, site.notices()
        if formats := [each for each in out.formats if each is not Format.HTML]:
            games, more_notices = _write_matches(client, report, formats, folder)
            notices += more_notices
    notice(f"Wrote {counted(games, 'game')} to {out.path}: {', '.join(out.formats)}.")
    for text in notices:
        notice(text)
    return games


def _write_matches(
    client: HallClient, report: pb.GetTournamentResponse, formats: Sequence[Format], folder: Path
) -> tuple[int, list[str]]:
    """Return how many games there were, and what to say of them."""
    tournament, needs_records = report.tournament, not _TABLES.issuperset(formats)
    with_records = needs_records or GamesTable(tournament.settings).needs_records
    request = pb.ExportMatchesRequest(tournament_id=tournament.id, with_records=with_records)
    games = withheld = cancelled = 0
    with contextlib.ExitStack() as stack:
        writers = [stack.enter_context(_writer(client, report, f, folder)) for f in formats]
        for reply in client.tournaments.ExportMatches(request):
            for match in reply.matches:
                games += 1
                withheld += needs_records and not match.HasField("record")
                cancelled += match.summary.cancelled
                for write in writers:
                    write(match)
    notices = []
    if withheld:
        notices.append(
            f"The moves of {withheld:,} are left out until the games on their deals are over."
        )
    if cancelled:
        notices.append(
            f"{cancelled:,} ended by being cancelled. Those give nobody points, and are not rated."
        )
    return games, notices


def _writer(
    client: HallClient, report: pb.GetTournamentResponse, kind: Format, folder: Path
) -> contextlib.AbstractContextManager[Write]:
    if kind in _TABLES:
        (standings, games), for_excel = FILES[kind], kind is Format.EXCEL
        write_table(folder / standings, *standings_table(report), for_excel=for_excel)
        table = GamesTable(report.tournament.settings)
        return _games_table(folder / games, table, for_excel=for_excel)
    beside = folder if kind is Format.JSONL else folder / kind
    beside.mkdir(exist_ok=True)
    ruleset = fetch_ruleset(client, report.tournament.settings.ruleset)
    for name, path in files_beside(ruleset).items():
        shutil.copyfile(path, beside / name)
    if kind is Format.JSONL:
        return _record_lines(folder / "games.jsonl")
    return contextlib.nullcontext(_game_files(client, report.tournament, kind, beside))


@contextlib.contextmanager
def _games_table(path: Path, table: GamesTable, *, for_excel: bool) -> Iterator[Write]:
    with path.open("w", encoding="utf-8-sig" if for_excel else "utf-8", newline="") as file:
        write_row = row_writer(file)
        write_row(table.columns)
        yield lambda match: write_row(table.row(match))


@contextlib.contextmanager
def _record_lines(path: Path) -> Iterator[Write]:
    with path.open("wb") as file:

        def write(match: pb.ExportedMatch) -> None:
            if match.HasField("record"):
                file.write(record_json(record_from_message(match.record)) + b"\n")

        yield write


def _game_files(client: HallClient, tournament: pb.Tournament, kind: Format, folder: Path) -> Write:
    fetch = partial(fetch_file, client)

    def write(match: pb.ExportedMatch) -> None:
        if match.HasField("record"):
            name, text = game_file(tournament, match, SUFFIXES[kind], fetch)
            (folder / name).write_text(text, encoding="utf-8")

    return write
