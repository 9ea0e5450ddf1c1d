"""What a static site holds of one tournament, read from the hall once so that its pages agree."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from grpc import StatusCode

from turnhall.client import HallClient, Refused
from turnhall.v1 import tournaments_pb2 as pb
from turnhall.v1.records_pb2 import MatchSummary

MAX_LISTED_GAMES = 100_000
_REPLAYS_OF_EACH_ENTRANT = 2


class Snapshot:
    def __init__(self, hall: HallClient, tournament_id: str, max_replays: int) -> None:
        request = pb.GetTournamentRequest(tournament_id=tournament_id)
        # Asking as nobody keeps out whatever the hall tells only to the caller.
        self.hall, self.is_public = hall.as_user(""), True
        try:
            self.report = self.hall.tournaments.GetTournament(request)
        except Refused as refusal:
            if refusal.code != StatusCode.NOT_FOUND:
                raise
            self.hall, self.is_public = hall, False
            self.report = hall.tournaments.GetTournament(request)
        self.id = self.report.tournament.id

        self.game_count = 0
        latest: deque[MatchSummary] = deque(maxlen=MAX_LISTED_GAMES)
        export = pb.ExportMatchesRequest(tournament_id=self.id)
        for reply in self.hall.tournaments.ExportMatches(export):
            self.game_count += len(reply.matches)
            latest.extend(match.summary for match in reply.matches)
        self.games = list(reversed(latest))
        """The last of the schedule first."""
        self.games_by_rival: dict[int, dict[int, list[MatchSummary]]] = defaultdict(dict)
        for game in self.games:
            seated = [player.entrant for player in game.players]
            for entrant in seated:
                for rival in set(seated) - {entrant}:
                    self.games_by_rival[entrant].setdefault(rival, []).append(game)
        self.rendered_rows: dict[str, str] = {}
        """By match. Each is on several pages, and rendering them is most of a large site's cost."""
        self.replay_ids = _chosen_replays(self.games, self.report.standings.rows, max_replays)


def _chosen_replays(
    games: Sequence[MatchSummary], standings: Sequence[pb.Standing], most: int
) -> set[str]:
    """A few games of each entrant; then the later stages' games, those of the best placed first."""
    places = {row.player.entrant: place for place, row in enumerate(standings)}

    def importance(game: MatchSummary) -> tuple[int, int]:
        return -game.stage, max(places.get(each.entrant, len(places)) for each in game.players)

    chosen: Counter[int] = Counter()
    first: list[str] = []
    others: list[str] = []
    for game in sorted(games, key=importance):
        if any(chosen[player.entrant] < _REPLAYS_OF_EACH_ENTRANT for player in game.players):
            chosen.update(player.entrant for player in game.players)
            first.append(game.id)
        else:
            others.append(game.id)
    return set((first + others)[:most])
