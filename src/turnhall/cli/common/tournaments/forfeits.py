"""Says why a bot forfeits, once for each bot and cause."""

from itertools import islice

from turnhall.cli.common.output import notice
from turnhall.client.calls import get_logs
from turnhall.client.errors import Refused
from turnhall.client.hall import HallClient, pages
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb

_MAX_EXPLAINED = 20
_MAX_PAGES = 10


class Forfeits:
    def __init__(self, client: HallClient) -> None:
        self._client = client
        self._explained: set[tuple[int, str]] = set()
        self._has_mentioned_rest = False

    def explain(self, report: pb.GetTournamentResponse) -> None:
        """Explain those that are new. A match whose logs are still withheld waits for next time."""
        for row in report.standings.rows:
            for cause in sorted(row.forfeits):
                if (row.player.entrant, cause) in self._explained:
                    continue
                if len(self._explained) == _MAX_EXPLAINED:
                    self._mention_the_rest()
                    return
                if text := self._explanation(report.tournament.id, row.player, cause):
                    notice(text)
                    self._explained.add((row.player.entrant, cause))

    def _mention_the_rest(self) -> None:
        if not self._has_mentioned_rest:
            notice("There are more forfeits. `turnhall bot logs` says why.")
        self._has_mentioned_rest = True

    def _explanation(self, tournament_id: str, player: records_pb2.Player, cause: str) -> str:
        if not (match_id := self._first_match(tournament_id, player.entrant, cause)):
            return ""
        try:
            logs = get_logs(self._client, match_id)
        except Refused as refusal:
            if refusal.reason == "WRONG_STATE":
                return ""
            logs = {}
        for log in logs.values():
            if log.player.entrant == player.entrant:
                where = f"move {log.forfeit_move} of match {match_id}"
                return f"{player.name} forfeits at {where} ({cause}): {log.detail}"
        return f"{player.name} forfeits match {match_id} ({cause}). Its owner can see why."

    def _first_match(self, tournament_id: str, entrant: int, cause: str) -> str:
        request = pb.ListMatchesRequest(
            tournament_id=tournament_id, entrants=[entrant], forfeits_only=True
        )
        found = [
            match.id
            for page in islice(pages(self._client.tournaments.ListMatches, request), _MAX_PAGES)
            for match in page.matches
            for player, forfeit in zip(match.players, match.forfeits, strict=True)
            if (player.entrant, forfeit) == (entrant, cause)
        ]
        return found[-1] if found else ""
