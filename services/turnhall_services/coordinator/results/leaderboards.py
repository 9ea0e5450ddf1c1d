"""Computes a ruleset's leaderboard from all its rated tournaments, and charts each bot's rating."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec import Raw, Struct

from turnhall.ratings import fit
from turnhall_services.coordinator.results.cached_views import CachedViews
from turnhall_services.coordinator.results.evidence import Gatherer, Totals
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store
from turnhall_services.store.documents import RatingPoint, Tournament, Version, encode

_CHART_EVERY_MS = 30_000

Rivals = dict[str, tuple[int, int, int]]
"""Wins, draws and losses, by the rival's version."""


class LeaderboardRow(Struct, array_like=True):
    version: Version
    wins: int
    draws: int
    losses: int
    rating: float
    low: float
    high: float
    forfeits: dict[str, int]
    charted_games: int
    rivals: Raw
    """`Rivals`, decoded only for a bot's own page."""

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2


Ranked = tuple[int, LeaderboardRow]


class Leaderboard(Struct):
    rows: list[LeaderboardRow] = []
    """Every version that has played, best first."""
    games: int = 0
    """Those that the ratings rest on: no walkovers, and none of a version against itself."""
    made_ms: int = 0
    charted_ms: int = 0
    edition: int = 0


class Leaderboards:
    def __init__(self, store: Store, schedules: Schedules, tallies: Tallies) -> None:
        self._store = store
        self._gatherer = Gatherer(store, schedules, tallies)
        self._views = CachedViews(store, "leaderboard", msgspec.msgpack.Decoder(Leaderboard).decode)

    def get(self, ruleset_id: str, games: int, *, fresh: bool = False) -> Leaderboard:
        """`games` is the store's count for the ruleset, which tells whether the view is stale."""
        if not games:
            return Leaderboard()
        return self._views.get(ruleset_id, *self._job(ruleset_id, games), fresh=fresh)

    def refresh_later(self, ruleset_id: str) -> None:
        if games := self._store.leaderboards.rated_games().get(ruleset_id):
            self._views.refresh_later(ruleset_id, *self._job(ruleset_id, games))

    def refresh(self, ruleset_id: str) -> None:
        self.get(ruleset_id, self._store.leaderboards.rated_games().get(ruleset_id, 0), fresh=True)

    def without(self, tournament: Tournament, doubted: set[int]) -> list[LeaderboardRow]:
        """The rows that its deletion would leave."""
        return _rows(self._gatherer.without(tournament, doubted))

    def _job(self, ruleset_id: str, games: int) -> tuple[str, Callable[[], bytes]]:
        edition = self._store.leaderboards.edition(ruleset_id)
        stamp = f"{edition}.{self._store.name_changes.edition()}:{games}"
        return stamp, partial(self._compute, ruleset_id, edition)

    def _compute(self, ruleset_id: str, edition: int) -> bytes:
        gathered, is_playing = self._gatherer.gather(ruleset_id, edition)
        board = Leaderboard(
            _rows(gathered), gathered.evidence.games, self._store.now_ms(), edition=edition
        )
        self._chart(ruleset_id, board, is_playing=is_playing)
        return encode(board)

    def _chart(self, ruleset_id: str, board: Leaderboard, *, is_playing: bool) -> None:
        """Add a point for each version that has played since its last."""
        earlier = self._views.last(ruleset_id) or Leaderboard()
        if earlier.edition != board.edition:
            # A correction has cut the charts short, and changed the ratings.
            earlier = Leaderboard()
        charted = {row.version.player: row.charted_games for row in earlier.rows}
        is_due = not is_playing or board.made_ms - earlier.charted_ms >= _CHART_EVERY_MS
        # Half way through a rename, a bot's games are split between two names.
        is_due = is_due and not self._store.name_changes.pending()
        board.charted_ms = board.made_ms if is_due else earlier.charted_ms
        points = defaultdict(list)
        for row in board.rows:
            row.charted_games = charted.get(row.version.player, 0)
            # A bot's chart is of its defaults.
            if is_due and row.played != row.charted_games and not row.version.values:
                row.charted_games = row.played
                points[row.version.bot].append(
                    RatingPoint(
                        board.made_ms, row.version.number, row.played, row.rating, row.low, row.high
                    )
                )
        with self._store.connection.unless_down():
            self._store.leaderboards.extend_histories(ruleset_id, points)


def _rows(gathered: Totals) -> list[LeaderboardRow]:
    versions, evidence = gathered.versions, gathered.evidence
    ratings, totals = fit(evidence, len(versions)), evidence.totals(len(versions))
    rivals = evidence.all_rivals(len(versions))
    rows = [
        LeaderboardRow(
            version,
            totals[index].wins,
            totals[index].draws,
            totals[index].losses,
            ratings[index].rating,
            ratings[index].low,
            ratings[index].high,
            gathered.forfeits[index],
            0,
            Raw(encode({versions[rival].player: s for rival, s in rivals[index].items()})),
        )
        for index, version in enumerate(versions)
        if totals[index].played
    ]
    rows.sort(key=lambda row: (-row.rating, row.version.player))
    return rows


def ranked(rows: list[LeaderboardRow]) -> list[Ranked]:
    """Equal ratings share a rank."""
    found: list[Ranked] = []
    for place, row in enumerate(rows, 1):
        is_level = found and abs(found[-1][1].rating - row.rating) < 1e-6
        found.append((found[-1][0] if is_level else place, row))
    return found
