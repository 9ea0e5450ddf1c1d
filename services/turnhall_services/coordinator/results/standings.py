"""A tournament's standings and crosstable, as the API shows them."""

from collections.abc import Collection

from turnhall.tournaments.results import Tally
from turnhall.tournaments.standings import Matchup, PairingView, Row, matchups, standings
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.results.cached_views import CachedViews
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.lookup.schedules import Schedule
from turnhall_services.lookup.to_proto import player_to_proto
from turnhall_services.store import Store
from turnhall_services.store.documents import Tournament
from turnhall_services.store.lru import LruCache

Cells = dict[tuple[int, int], Matchup]


class Standings:
    def __init__(self, store: Store, tallies: Tallies) -> None:
        self._store = store
        self._tallies = tallies
        self._views = CachedViews(store, "standings", pb.Standings.FromString)
        self._cells: LruCache[str, tuple[int, Cells]] = LruCache(store.connection, 8)

    def of(self, schedule: Schedule) -> pb.Standings:
        tournament = schedule.tournament
        if not tournament.entrants:
            return pb.Standings()
        games = self._store.results.count(tournament.id)
        stamp = f"{tournament.revision}:{games}.{len(schedule.blocks())}"

        def compute() -> bytes:
            with self._tallies.of(tournament.id) as tally:
                return _computed(schedule, tally).SerializeToString()

        return self._views.get(tournament.id, stamp, compute, fresh=tournament.state.is_over)

    def crosstable(
        self, tournament_id: str, rows: Collection[int], columns: Collection[int]
    ) -> list[pb.Matchup]:
        with self._tallies.of(tournament_id) as tally:
            games, cells = self._cells.get(tournament_id) or (-1, {})
            # A large table is costly to rebuild, so it may trail by a hundredth of its games.
            is_running = tournament_id in self._store.tournaments.running()
            if tally.games - games > (games // 100 if is_running and len(cells) > 2000 else 0):
                cells = {(cell.first, cell.second): cell for cell in matchups(tally)}
                self._cells.put(tournament_id, (tally.games, cells))
        return [
            _cell_to_proto(cell, mirrored=row > column)
            for row in rows
            for column in columns
            if (cell := cells.get((min(row, column), max(row, column))))
        ]


def _computed(schedule: Schedule, tally: Tally) -> pb.Standings:
    # Read after the tally, the blocks and the entrants cover every game in it.
    blocks, tournament = schedule.blocks(), schedule.latest()
    withdrawn = {index for index, entrant in enumerate(tournament.entrants) if entrant.withdrawn}
    report = standings(tournament.plan, len(tournament.entrants), blocks, tally, withdrawn)
    shown = pb.Standings(
        rows=[_row_to_proto(tournament, row) for row in report.rows],
        notices=report.notices,
        games=tally.games,
        distinct_games=tally.distinct_games,
    )
    for stage in report.stages:
        shown.stages.add(
            format=stage.format,
            tables=[pb.Table(rows=[_row_to_proto(tournament, r) for r in t]) for t in stage.tables],
            pairings=map(_pairing_to_proto, stage.pairings),
        )
    return shown


def _row_to_proto(tournament: Tournament, row: Row) -> pb.Standing:
    return pb.Standing(
        rank=row.rank,
        player=player_to_proto(tournament.entrants[row.entrant], row.entrant),
        played=row.played,
        wins=row.wins,
        draws=row.draws,
        losses=row.losses,
        points=row.points,
        head_to_head=row.head_to_head,
        sonneborn_berger=row.sonneborn_berger,
        buchholz=row.buchholz,
        spread=row.spread,
        byes=row.byes,
        decided_by=row.decided_by,
        forfeits=row.forfeits,
        rating=pb.Rating(rating=row.rating, low=row.rating_low, high=row.rating_high),
        reached=row.reached,
        withdrawn=row.withdrawn,
    )


def _pairing_to_proto(view: PairingView) -> pb.Pairing:
    sides = zip(view.entrants, view.labels, view.sources, view.points, strict=True)
    return pb.Pairing(
        id=view.pairing,
        group=view.group,
        bracket=view.bracket,
        round=view.round,
        slot=view.slot,
        title=view.title,
        sides=[
            pb.PairingSide(
                entrant=entrant,
                label=label,
                source=source.pairing,
                from_loser=source.loser,
                points=points,
            )
            for entrant, label, source, points in sides
        ],
        games=view.games,
        winner=view.winner,
        decided_by=view.decided_by,
        bye=view.bye,
    )


def _cell_to_proto(cell: Matchup, *, mirrored: bool) -> pb.Matchup:
    step = -1 if mirrored else 1
    first, second = (cell.first, cell.second)[::step]
    wins, losses = (cell.wins, cell.losses)[::step]
    return pb.Matchup(
        first=first,
        second=second,
        wins=wins,
        draws=cell.draws,
        losses=losses,
        pairs=cell.pairs[::step],
        distinct_pairs=cell.distinct_pairs,
    )
