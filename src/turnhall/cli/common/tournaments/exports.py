"""Writes a tournament as files, one match at a time, so that its size doesn't matter."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.cli.common.output import counted, notice
from turnhall.cli.common.tournaments.out_folder import SUFFIXES, Format, OutFolder
from turnhall.cli.common.tournaments.repeats import Repeats
from turnhall.cli.common.views.shapes import standing_json
from turnhall.client import HallClient
from turnhall.client.protos import record_from_message
from turnhall.client.transfers import fetch_file, fetch_ruleset
from turnhall.files.tables import row_writer, write_table
from turnhall.games.registry import game_named
from turnhall.matches.record import record_json
from turnhall.ratings.results_table import SEAT_COLUMNS
from turnhall.records.exports import files_beside, format_text, sheet_text
from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb

_MIN_DIGITS = 4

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
    tournament, needs_records = report.tournament, set(formats) != {Format.CSV}
    # Repeats are found from the moves. In a game with chance, no two deals are alike.
    with_records = needs_records or not game_named(tournament.settings.ruleset.game).has_chance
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
    if kind is Format.CSV:
        _write_standings(folder / "standings.csv", report)
        return _games_table(folder / "games.csv", report.tournament.settings.seats)
    beside = folder if kind is Format.JSONL else folder / kind
    beside.mkdir(exist_ok=True)
    ruleset = fetch_ruleset(client, report.tournament.settings.ruleset)
    for name, path in files_beside(ruleset).items():
        shutil.copyfile(path, beside / name)
    if kind is Format.JSONL:
        return _record_lines(folder / "games.jsonl")
    return contextlib.nullcontext(_game_files(client, report.tournament, kind, beside))


def _write_standings(path: Path, report: pb.GetTournamentResponse) -> None:
    columns = [key for key in standing_json(pb.Standing()) if key != "forfeits"]
    rows = (
        [
            *(round(row[key], 2) if isinstance(row[key], float) else row[key] for key in columns),
            *(row["forfeits"].get(cause, 0) for cause in FORFEIT_CAUSES),
        ]
        for row in map(standing_json, report.standings.rows)
    )
    write_table(path, [*columns, *(f"forfeits_{cause}" for cause in FORFEIT_CAUSES)], rows)


@contextlib.contextmanager
def _games_table(path: Path, seats: int) -> Iterator[Write]:
    """It holds no ids or times, so the same games give the same bytes."""
    of_seats = [
        f"{seat}_{what}" for what in ("score", "rank", "forfeit") for seat in SEAT_COLUMNS[:seats]
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        write_row = row_writer(file)
        of_game = ("result", "deal", "number", "stage", "round")
        write_row([*SEAT_COLUMNS[:seats], *of_game, *of_seats, "replays", "repeat"])
        repeats = Repeats()
        yield lambda match: write_row(_game_row(match.summary, repeats.completes_one(match)))


def _game_row(game: records_pb2.MatchSummary, is_repeat: bool) -> list[object]:
    first, second = game.ranks[:2]
    return [
        *(player.name for player in game.players),
        0.5 if first == second and game.forfeits[0] != WALKOVER else int(first < second),
        *(game.deal, game.number, game.stage + 1, game.round),
        *(*game.scores, *game.ranks, *game.forfeits),
        game.replays,
        int(is_repeat),
    ]


@contextlib.contextmanager
def _record_lines(path: Path) -> Iterator[Write]:
    with path.open("wb") as file:

        def write(match: pb.ExportedMatch) -> None:
            if match.HasField("record"):
                file.write(record_json(record_from_message(match.record)) + b"\n")

        yield write


def _game_files(client: HallClient, tournament: pb.Tournament, kind: Format, folder: Path) -> Write:
    fetch = partial(fetch_file, client)
    digits = max(_MIN_DIGITS, len(str(max(tournament.games, tournament.planned_games))))

    def write(match: pb.ExportedMatch) -> None:
        if not match.HasField("record"):
            return
        record, number = record_from_message(match.record), match.summary.number
        if kind is Format.RECORDS:
            text = record_json(record).decode() + "\n"
        elif kind is Format.GCG:
            text = format_text(kind.value, record, fetch)
        else:
            # With no id in it, a repeated run gives the same sheet.
            record.match = f"{number} of {tournament.settings.name}"
            text = sheet_text(record, fetch)
        (folder / f"{number:0{digits}}{SUFFIXES[kind]}").write_text(text, encoding="utf-8")

    return write
