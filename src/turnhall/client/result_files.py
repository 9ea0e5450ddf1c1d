"""What the files of a tournament's results hold, whether a command or the site gives them."""

import re
from collections.abc import Callable
from pathlib import Path

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.client.protos import can_replay, record_from_message, ruleset_from_message
from turnhall.client.repeats import Repeats
from turnhall.client.rows import standing_json
from turnhall.gamekit import Fetch
from turnhall.games.registry import game_named
from turnhall.matches.record import record_json
from turnhall.ratings.results_table import SEAT_COLUMNS
from turnhall.records.exports import files_beside, format_text, sheet_text
from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb

_MIN_DIGITS = 4
# Last, since release 1's columns keep their places.
_LAST_COLUMNS = ("disqualified", "params")


def standings_table(report: pb.GetTournamentResponse) -> tuple[list[str], list[list[object]]]:
    """The columns and the rows."""
    columns = [
        key for key in standing_json(pb.Standing()) if key not in ("forfeits", *_LAST_COLUMNS)
    ]
    rows = [
        [
            *(round(row[key], 2) if isinstance(row[key], float) else row[key] for key in columns),
            *(row["forfeits"].get(cause, 0) for cause in FORFEIT_CAUSES),
            *(row[key] for key in _LAST_COLUMNS),
        ]
        for row in map(standing_json, report.standings.rows)
    ]
    return [*columns, *(f"forfeits_{cause}" for cause in FORFEIT_CAUSES), *_LAST_COLUMNS], rows


class GamesTable:
    """It holds no ids or times, so the same games give the same bytes."""

    def __init__(self, settings: pb.TournamentSettings) -> None:
        seats = SEAT_COLUMNS[: settings.seats]
        of_game = ("result", "deal", "number", "stage", "round")
        of_seats = [f"{seat}_{what}" for what in ("score", "rank", "forfeit") for seat in seats]
        self.columns = [*seats, *of_game, *of_seats, "replays", "repeat"]
        # Repeats are found from the moves. In a game with chance, no two deals are alike.
        game = settings.ruleset.game
        self.needs_records = can_replay(settings.ruleset) and not game_named(game).has_chance
        self._repeats = Repeats()

    def row(self, match: pb.ExportedMatch) -> list[object]:
        """Give it each match in the order of the export."""
        return _game_row(match.summary, self._repeats.completes_one(match))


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


def game_file(
    tournament: pb.Tournament | None, match: pb.ExportedMatch, suffix: str, fetch: Fetch
) -> tuple[str, str]:
    """The name and the text of a record (.json), a sheet (.toml), or a game's own format.

    Among the games of many tournaments, it is named by its match's id.
    """
    record, number = record_from_message(match.record), match.summary.number
    if suffix == ".json":
        text = record_json(record).decode() + "\n"
    elif suffix == ".toml":
        if tournament:
            # With no id in it, a repeated run gives the same sheet.
            record.match = f"{number} of {tournament.settings.name}"
        text = sheet_text(record, fetch)
    else:
        text = format_text(suffix.removeprefix("."), record, fetch)
    if tournament is None:
        # The name comes from the hall, and must not lead outside the folder.
        return re.sub(r"[^\w-]", "-", record.match) + suffix, text
    digits = max(_MIN_DIGITS, len(str(max(tournament.games, tournament.planned_games))))
    return f"{number:0{digits}}{suffix}", text


def keeper_of_files(
    fetch: Fetch, keep: Callable[[str, Path], object]
) -> Callable[[records_pb2.Ruleset], None]:
    """A function that has `keep` save what must lie beside a ruleset's games, each file once."""
    rulesets, names = set[str](), set[str]()

    def keep_files_of(message: records_pb2.Ruleset) -> None:
        if message.id not in rulesets:
            rulesets.add(message.id)
            for name, path in files_beside(ruleset_from_message(message, fetch)).items():
                if name not in names:
                    names.add(name)
                    keep(name, path)

    return keep_files_of
