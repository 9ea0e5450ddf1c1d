"""A tournament's standings and crosstable, as the API shows them."""

from collections.abc import Collection

from turnhall.client.protos import to_proto
from turnhall.tournaments.pairings import PairingView
from turnhall.tournaments.scoring import Row
from turnhall.tournaments.standings import Matchup, matchups, standings
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.results.cached_views import CachedViews
from turnhall_services.coordinator.results.dependents import dependents_to_proto, redraw_of
from turnhall_services.coordinator.results.tallies import Snapshot, Tallies
from turnhall_services.lookup.schedules import Schedule
from turnhall_services.lookup.to_proto import player_to_proto
from turnhall_services.store import Store
from turnhall_services.store.documents import Tournament
from turnhall_services.store.lru import LruCache

Cells = dict[tuple[int, int], Matchup]

_KEEP_S = 24 * 3600


class Standings:
    def __init__(self, store: Store, tallies: Tallies) -> None:
        self._store = store
        self._tallies = tallies
        self._views = CachedViews(store, "standings", pb.Standings.FromString, _KEEP_S)
        self._cells: LruCache[tuple[str, int], tuple[int, Cells]] = LruCache(store.connection, 8)

    def of(self, schedule: Schedule) -> pb.Standings:
        tournament = schedule.tournament
        if not tournament.entrants:
            return pb.Standings()
        games = self._store.results.count(tournament.id)
        stamp = f"{tournament.revision}:{games}.{len(schedule.blocks())}"

        def compute() -> bytes:
            with self._tallies.snapshot(schedule) as snapshot:
                return _computed(snapshot).SerializeToString()

        return self._views.get(tournament.id, stamp, compute, fresh=tournament.state.is_over)

    def games(self, tournament: Tournament) -> tuple[int, int]:
        """How many count, and how many more were played by bots that are disqualified."""
        if not tournament.edition:
            return self._store.results.count(tournament.id), 0
        with self._tallies.of(tournament.id) as tally:
            return tally.games, tally.set_aside

    def crosstable(
        self, tournament_id: str, rows: Collection[int], columns: Collection[int]
    ) -> list[pb.Matchup]:
        with self._tallies.of(tournament_id) as tally:
            games, cells = self._cells.get((tournament_id, tally.edition)) or (-1, {})
            # A large table is costly to rebuild, so it may trail by a hundredth of its games.
            is_running = tournament_id in self._store.tournaments.running()
            if tally.games - games > (games // 100 if is_running and len(cells) > 2000 else 0):
                cells = {(cell.first, cell.second): cell for cell in matchups(tally)}
                self._cells.put((tournament_id, tally.edition), (tally.games, cells))
        return [
            _cell_to_proto(cell, mirrored=row > column)
            for row in rows
            for column in columns
            if (cell := cells.get((min(row, column), max(row, column))))
        ]


def _computed(snapshot: Snapshot) -> pb.Standings:
    tournament, blocks, tally = snapshot
    withdrawn = tournament.withdrawn_entrants()
    report = standings(tournament.plan, len(tournament.entrants), blocks, tally, withdrawn)
    shown = pb.Standings(
        rows=[_row_to_proto(tournament, row) for row in report.rows],
        notices=report.notices,
        games=tally.games,
        distinct_games=tally.distinct_games,
        dependents=dependents_to_proto(tournament, redraw_of(snapshot)),
    )
    for stage in report.stages:
        shown.stages.add(
            format=stage.format,
            tables=[pb.Table(rows=[_row_to_proto(tournament, r) for r in t]) for t in stage.tables],
            pairings=map(_pairing_to_proto, stage.pairings),
        )
    return shown


def _row_to_proto(tournament: Tournament, row: Row) -> pb.Standing:
    player = player_to_proto(tournament.entrants[row.entrant], row.entrant)
    rating = pb.Rating(rating=row.rating, low=row.rating_low, high=row.rating_high)
    return to_proto(pb.Standing, row, player=player, forfeits=row.forfeits, rating=rating)


def _pairing_to_proto(view: PairingView) -> pb.Pairing:
    pairing = to_proto(pb.Pairing, view, id=view.pairing)
    sides = zip(view.entrants, view.labels, view.sources, view.points, strict=True)
    for entrant, label, source, points in sides:
        pairing.sides.add(
            entrant=entrant,
            label=label,
            source=source.pairing,
            from_loser=source.loser,
            points=points,
        )
    return pairing


def _cell_to_proto(cell: Matchup, *, mirrored: bool) -> pb.Matchup:
    step = -1 if mirrored else 1
    first, second = (cell.first, cell.second)[::step]
    wins, losses = (cell.wins, cell.losses)[::step]
    mirror = {"first": first, "second": second, "wins": wins, "losses": losses}
    return to_proto(pb.Matchup, cell, pairs=cell.pairs[::step], **mirror)
