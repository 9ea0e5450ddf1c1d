"""Each bot's score against each other."""

from turnhall.cli.common.output import say
from turnhall.cli.common.views.tables import points_text, print_table
from turnhall.client import HallClient
from turnhall.gamekit import Json
from turnhall.v1 import tournaments_pb2 as pb

Cells = dict[tuple[int, int], pb.Matchup]

_CELLS_AT_ONCE = 10_000
_COLUMNS_AT_ONCE = 16


def fetch_crosstable(client: HallClient, report: pb.GetTournamentResponse) -> Cells:
    entrants = range(len(report.standings.rows))
    step = max(1, _CELLS_AT_ONCE // max(1, len(entrants)))
    cells: Cells = {}
    for start in entrants[::step]:
        request = pb.GetCrosstableRequest(
            tournament_id=report.tournament.id,
            rows=entrants[start : start + step],
            columns=entrants,
        )
        for cell in client.tournaments.GetCrosstable(request).matchups:
            cells[cell.first, cell.second] = cell
    return cells


def crosstable_json(report: pb.GetTournamentResponse, cells: Cells) -> list[Json]:
    names = [player.name for player in report.entrants]
    return [
        {"first": names[cell.first], "second": names[cell.second]}
        | {"wins": cell.wins, "draws": cell.draws, "losses": cell.losses, "pairs": list(cell.pairs)}
        for cell in cells.values()
    ]


def print_crosstable(report: pb.GetTournamentResponse, cells: Cells) -> None:
    """A wide table comes in strips, each without the bots that met nobody in it."""
    players = list(enumerate((row.player for row in report.standings.rows), 1))
    for start in range(0, len(players), _COLUMNS_AT_ONCE):
        strip = players[start : start + _COLUMNS_AT_ONCE]
        lines = [["", "Crosstable", *(str(place) for place, _ in strip)]]
        for place, player in players:
            scores = [_score(cells.get((player.entrant, rival.entrant))) for _, rival in strip]
            if len(strip) == len(players) or set(scores) != {"."}:
                lines.append([str(place), player.name, *scores])
        say()
        print_table(lines, left=(1,))


def _score(cell: pb.Matchup | None) -> str:
    if cell is None:
        return "."
    return f"{points_text(cell.wins + cell.draws / 2)}/{cell.wins + cell.draws + cell.losses}"
