"""LeaderboardService."""

from collections.abc import Sequence

import msgspec

from turnhall.bots.params import with_settings
from turnhall.client.protos import timestamp, to_proto
from turnhall.errors import suggestion
from turnhall.games.registry import built_in_rulesets, game_of
from turnhall.games.rulesets import former_name
from turnhall.v1 import leaderboards_pb2 as pb
from turnhall.v1 import records_pb2, tournaments_pb2
from turnhall.v1.leaderboards_pb2_grpc import LeaderboardServiceServicer
from turnhall_services.coordinator.results.leaderboards import (
    Leaderboard,
    LeaderboardRow,
    Leaderboards,
    Ranked,
    Rivals,
    ranked,
)
from turnhall_services.lookup.rulesets import built_in_id
from turnhall_services.lookup.to_proto import player_to_proto, ruleset_to_proto
from turnhall_services.lookup.versions import find_player
from turnhall_services.rpc.access import current_caller
from turnhall_services.rpc.errors import NotFound
from turnhall_services.rpc.paging import MAX_SIZE, page_of
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, StoredRuleset, Version


class _Catalogue:
    """The leaderboards that exist. A built-in ruleset has one even before its first game."""

    def __init__(self, store: Store) -> None:
        self.ids = store.leaderboards.ids_by_name()
        self.games = store.leaderboards.rated_games()
        self.rulesets = {ruleset.id: ruleset for ruleset in store.leaderboards.rulesets()}
        self._former_keys: dict[str, str] = {}
        for name in built_in_rulesets():
            self._pass_name_on(name)

    def _pass_name_on(self, name: str) -> None:
        """A built-in name moves to its present defaults once they have a leaderboard."""
        namesakes = {each.id for each in self.rulesets.values() if each.name == name}
        namesakes |= self.rulesets.keys() & {self.ids.get(name, "")}
        # Counted first, since building a ruleset can take seconds.
        if len(namesakes) < 2 or (present := built_in_id(name)) not in namesakes:
            return
        self.ids[name] = present
        if (former := built_in_id(name, former=True)) in namesakes - {present}:
            renamed = msgspec.structs.replace(self.rulesets[former], name=former_name(name))
            self.rulesets[former] = renamed
            self.ids.setdefault(renamed.name, former)
            self._former_keys[present] = self._key(renamed)

    def _key(self, ruleset: StoredRuleset) -> str:
        owns_name = self.ids.get(ruleset.name, ruleset.id) == ruleset.id
        return ruleset.name if owns_name else ruleset.id

    def find(self, key: str) -> StoredRuleset:
        key = key.lower() if game_of(key.lower()) else key
        if ruleset := self.rulesets.get(key) or self.rulesets.get(self.ids.get(key, "")):
            return msgspec.structs.replace(ruleset, name=key) if key in self.ids else ruleset
        if game := game_of(key):
            return StoredRuleset("", key, game, "")
        advice = suggestion(key[:64], {*built_in_rulesets(), *self.ids})
        raise NotFound("leaderboard", key, f"{advice} `turnhall leaderboard` lists them.")

    def listed(self) -> list[StoredRuleset]:
        built_in = [self.find(name) for name in built_in_rulesets()]
        others = self.games.keys() - {ruleset.id for ruleset in built_in}
        return built_in + [
            self.rulesets[i] for i in sorted(others, key=lambda i: (-self.games[i], i))
        ]

    def shown(
        self, ruleset: StoredRuleset, board: Leaderboard, rows: Sequence[Ranked]
    ) -> pb.Leaderboard:
        return pb.Leaderboard(
            ruleset=ruleset_to_proto(ruleset),
            key=self._key(ruleset),
            former_key=self._former_keys.get(ruleset.id, ""),
            games=board.games,
            bots=len({row.version.bot for row in board.rows}),
            rows=[_row_to_proto(*each) for each in rows],
            update_time=timestamp(board.made_ms),
        )


class LeaderboardService(LeaderboardServiceServicer):
    def __init__(self, store: Store, boards: Leaderboards) -> None:
        self._store = store
        self._boards = boards

    def ListLeaderboards(
        self, request: pb.ListLeaderboardsRequest, _: object
    ) -> pb.ListLeaderboardsResponse:
        catalogue = _Catalogue(self._store)
        rulesets, token = page_of(request).cut(catalogue.listed())
        response = pb.ListLeaderboardsResponse(next_page_token=token)
        for ruleset in rulesets:
            board = self._boards.get(ruleset.id, catalogue.games.get(ruleset.id, 0))
            top = ranked(_newest(board.rows))[: max(0, min(request.top, MAX_SIZE))]
            response.leaderboards.append(catalogue.shown(ruleset, board, top))
        return response

    def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, _: object
    ) -> pb.GetLeaderboardResponse:
        catalogue, page = _Catalogue(self._store), page_of(request)
        ruleset = catalogue.find(request.key)
        games = catalogue.games.get(ruleset.id, 0)
        board = self._boards.get(ruleset.id, games, fresh=request.fresh)
        rows, token = page.cut(ranked(board.rows if request.all_versions else _newest(board.rows)))
        return pb.GetLeaderboardResponse(
            leaderboard=catalogue.shown(ruleset, board, rows), next_page_token=token
        )

    def GetBotResults(
        self, request: pb.GetBotResultsRequest, _: object
    ) -> pb.GetBotResultsResponse:
        bot = (
            find_player(self._store, request.bot, current_caller(), has_played=True).versions[0].bot
        )
        catalogue, played = _Catalogue(self._store), self._store.leaderboards.rulesets_of(bot)
        response = pb.GetBotResultsResponse()
        for ruleset in catalogue.listed():
            if ruleset.id in played:
                board = self._boards.get(ruleset.id, catalogue.games.get(ruleset.id, 0))
                if own := [each for each in ranked(board.rows) if each[1].version.bot == bot]:
                    results = response.results.add(leaderboard=catalogue.shown(ruleset, board, ()))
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
