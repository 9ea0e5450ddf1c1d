"""LeaderboardService."""

from collections.abc import Sequence

import msgspec

from turnhall.bots.params import with_settings
from turnhall.client.protos import timestamp, to_proto
from turnhall.v1 import leaderboards_pb2 as pb
from turnhall.v1 import records_pb2, tournaments_pb2
from turnhall.v1.leaderboards_pb2_grpc import LeaderboardServiceServicer
from turnhall_services.coordinator.results.leaderboard_index import LeaderboardIndex
from turnhall_services.coordinator.results.leaderboards import (
    Leaderboard,
    LeaderboardRow,
    Leaderboards,
    Ranked,
    Rivals,
    ranked,
)
from turnhall_services.lookup.to_proto import player_to_proto, ruleset_to_proto
from turnhall_services.lookup.versions import find_player
from turnhall_services.rpc.access import current_caller
from turnhall_services.rpc.paging import MAX_SIZE, page_of
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, StoredRuleset, Version


class LeaderboardService(LeaderboardServiceServicer):
    def __init__(self, store: Store, boards: Leaderboards) -> None:
        self._store = store
        self._boards = boards

    def ListLeaderboards(
        self, request: pb.ListLeaderboardsRequest, _: object
    ) -> pb.ListLeaderboardsResponse:
        index = LeaderboardIndex(self._store)
        rulesets, token = page_of(request).cut(index.listed())
        response = pb.ListLeaderboardsResponse(next_page_token=token)
        for ruleset in rulesets:
            board = self._boards.get(ruleset.id, index.games.get(ruleset.id, 0))
            top = ranked(_newest(board.rows))[: max(0, min(request.top, MAX_SIZE))]
            response.leaderboards.append(_board_to_proto(index, ruleset, board, top))
        return response

    def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, _: object
    ) -> pb.GetLeaderboardResponse:
        index, page = LeaderboardIndex(self._store), page_of(request)
        ruleset = index.find(request.key)
        games = index.games.get(ruleset.id, 0)
        board = self._boards.get(ruleset.id, games, fresh=request.fresh)
        rows, token = page.cut(ranked(board.rows if request.all_versions else _newest(board.rows)))
        return pb.GetLeaderboardResponse(
            leaderboard=_board_to_proto(index, ruleset, board, rows), next_page_token=token
        )

    def GetBotResults(
        self, request: pb.GetBotResultsRequest, _: object
    ) -> pb.GetBotResultsResponse:
        named = find_player(self._store, request.bot, current_caller(), has_played=True)
        bot = named.versions[0].bot
        index, played = LeaderboardIndex(self._store), self._store.leaderboards.rulesets_of(bot)
        response = pb.GetBotResultsResponse()
        for ruleset in index.listed():
            if ruleset.id in played:
                board = self._boards.get(ruleset.id, index.games.get(ruleset.id, 0))
                if own := [each for each in ranked(board.rows) if each[1].version.bot == bot]:
                    results = response.results.add(
                        leaderboard=_board_to_proto(index, ruleset, board, ())
                    )
                    self._fill(results, board, sorted(own, key=_newest_first))
        return response

    def _fill(self, results: pb.BotResults, board: Leaderboard, own: list[Ranked]) -> None:
        for rank, row in own:
            results.versions.append(_row_to_proto(rank, row))
            rivals = msgspec.msgpack.decode(row.rivals, type=Rivals)
            for rival in board.rows:
                if score := rivals.get(rival.version.player):
                    results.rivals.add(
                        version=row.version.number,
                        params=row.version.settings,
                        rival=_player(rival.version),
                        wins=score[0],
                        draws=score[1],
                        losses=score[2],
                    )
        ruleset_id, bot = results.leaderboard.ruleset.id, own[0][1].version.bot
        for point in self._store.leaderboards.history(ruleset_id, bot):
            time, rating = timestamp(point.time_ms), to_proto(tournaments_pb2.Rating, point)
            results.history.append(to_proto(pb.RatingPoint, point, time=time, rating=rating))


def _newest_first(each: Ranked) -> tuple[int, bool]:
    """A version with its defaults comes before the same with other values."""
    return -each[1].version.number, bool(each[1].version.values)


def _newest(rows: list[LeaderboardRow]) -> list[LeaderboardRow]:
    newest: dict[str, int] = {}
    for row in rows:
        newest[row.version.bot] = max(row.version.number, newest.get(row.version.bot, 0))
    return [row for row in rows if row.version.number == newest[row.version.bot]]


def _player(version: Version) -> records_pb2.Player:
    name = with_settings(version.name, version.settings)
    return player_to_proto(Entrant(name, version), 0)


def _board_to_proto(
    index: LeaderboardIndex, ruleset: StoredRuleset, board: Leaderboard, rows: Sequence[Ranked]
) -> pb.Leaderboard:
    return pb.Leaderboard(
        ruleset=ruleset_to_proto(ruleset),
        key=index.key_of(ruleset),
        former_key=index.former_keys.get(ruleset.id, ""),
        games=board.games,
        bots=len({row.version.bot for row in board.rows}),
        rows=[_row_to_proto(*each) for each in rows],
        update_time=timestamp(board.made_ms),
    )


def _row_to_proto(rank: int, row: LeaderboardRow) -> tournaments_pb2.Standing:
    return to_proto(
        tournaments_pb2.Standing,
        row,
        rank=rank,
        player=_player(row.version),
        played=row.played,
        points=row.points,
        forfeits=row.forfeits,
        rating=to_proto(tournaments_pb2.Rating, row),
    )
