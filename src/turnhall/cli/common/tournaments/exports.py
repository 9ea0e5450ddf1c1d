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
from turnhall.client.result_files import GamesTable, game_file, keeper_of_files, standings_table
from turnhall.client.transfers import fetch_file
from turnhall.files.tables import row_writer, write_table
from turnhall.matches.record import record_json
from turnhall.v1 import tournaments_pb2 as pb

_TABLES = {Format.CSV, Format.EXCEL}

Write = Callable[[pb.ExportedMatch], None]


def export(
    client: HallClient,
    report: pb.GetTournamentResponse,
    out: OutFolder,
    max_replays: int | None = None,
    entrants: Sequence[int] = (),
) -> int:
    """Return how many games there were: all, or those in which these entrants played."""
    games, notices = 0, []
    request = pb.ExportMatchesRequest(tournament_id=report.tournament.id, entrants=entrants)
    with out.replacing(report.tournament.id) as folder:
        if Format.HTML in out.formats:
            # The site's libraries are heavy, and no other format needs them.
            from turnhall_services.web.pages.publishing.writer import write_site

            [site] = write_site(client, [report.tournament.id], folder, max_replays=max_replays)
            games, notices = site.games, site.notices()
        if formats := [each for each in out.formats if each is not Format.HTML]:
            games, more_notices = _write_matches(client, request, report, formats, folder)
            notices += more_notices
    _tell(games, notices, out)
    return games


def export_games(client: HallClient, request: pb.ExportMatchesRequest, out: OutFolder) -> int:
    """Those of any tournaments, in formats that have no tables."""
    with out.replacing(f"{request.bot} {request.rival}") as folder:
        games, notices = _write_matches(client, request, None, out.formats, folder)
    _tell(games, notices, out)
    return games


def _tell(games: int, notices: list[str], out: OutFolder) -> None:
    notice(f"Wrote {counted(games, 'game')} to {out.path}: {', '.join(out.formats)}.")
    for text in notices:
        notice(text)


def _write_matches(
    client: HallClient,
    request: pb.ExportMatchesRequest,
    report: pb.GetTournamentResponse | None,
    formats: Sequence[Format],
    folder: Path,
) -> tuple[int, list[str]]:
    """Return how many games there were, and what to say of them."""
    needs_records = not _TABLES.issuperset(formats)
    finds_repeats = report is not None and GamesTable(report.tournament.settings).needs_records
    request.with_records = needs_records or finds_repeats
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
    client: HallClient, report: pb.GetTournamentResponse | None, kind: Format, folder: Path
) -> contextlib.AbstractContextManager[Write]:
    if report and kind in _TABLES:
        (standings, games), for_excel = FILES[kind], kind is Format.EXCEL
        write_table(folder / standings, *standings_table(report), for_excel=for_excel)
        table = GamesTable(report.tournament.settings)
        return _games_table(folder / games, table, for_excel=for_excel)
    return _games(client, report.tournament if report else None, kind, folder)


@contextlib.contextmanager
def _games_table(path: Path, table: GamesTable, *, for_excel: bool) -> Iterator[Write]:
    with path.open("w", encoding="utf-8-sig" if for_excel else "utf-8", newline="") as file:
        write_row = row_writer(file)
        write_row(table.columns)
        yield lambda match: write_row(table.row(match))


@contextlib.contextmanager
def _games(
    client: HallClient, tournament: pb.Tournament | None, kind: Format, folder: Path
) -> Iterator[Write]:
    """A file for each, or a line of one file."""
    beside = folder if kind is Format.JSONL else folder / kind
    beside.mkdir(exist_ok=True)
    fetch = partial(fetch_file, client)
    keep_files_of = keeper_of_files(fetch, lambda name, path: shutil.copyfile(path, beside / name))
    if tournament:
        keep_files_of(tournament.settings.ruleset)
    is_one_file = kind is Format.JSONL
    with (beside / "games.jsonl").open("wb") if is_one_file else contextlib.nullcontext() as lines:

        def write(match: pb.ExportedMatch) -> None:
            if not match.HasField("record"):
                return
            keep_files_of(match.record.ruleset)
            if lines:
                lines.write(record_json(record_from_message(match.record)) + b"\n")
            else:
                name, text = game_file(tournament, match, SUFFIXES[kind], fetch)
                (beside / name).write_text(text, encoding="utf-8")

        yield write
