"""Says where in its tournament a game was played."""

from turnhall.tournaments.plan import KNOCKOUTS
from turnhall.v1.records_pb2 import MatchSummary
from turnhall.v1.tournaments_pb2 import GetTournamentResponse, Pairing
from turnhall_services.web.languages import _, translated


class Places:
    """A knockout keeps numbers for replays that it may not need, so a game's number from there on
    can be past the count of games. Such a game goes by its round instead.
    """

    def __init__(self, report: GetTournamentResponse) -> None:
        self._stages = report.standings.stages
        formats = [each.format for each in report.tournament.settings.stages]
        knockouts = (index for index, each in enumerate(formats) if each in KNOCKOUTS)
        self._first_knockout = next(knockouts, len(formats))
        self._pairings: dict[int, dict[int, Pairing]] = {}

    def _pairing(self, stage: int, pairing_id: int) -> Pairing | None:
        if stage not in self._pairings:
            found = self._stages[stage].pairings if stage < len(self._stages) else ()
            self._pairings[stage] = {each.id: each for each in found}
        return self._pairings[stage].get(pairing_id)

    def __call__(self, game: MatchSummary) -> str:
        place = self._place(game)
        return _("{game}, replay {n}", game=place, n=game.replays) if game.replays else place

    def _place(self, game: MatchSummary) -> str:
        if game.stage < self._first_knockout:
            return _("game {number}", number=game.number)
        pairing = self._pairing(game.stage, game.pairing)
        if pairing is None or not pairing.bracket:
            return _("stage {stage}, round {round}", stage=game.stage + 1, round=game.round)
        number = game.number - pairing.first_game + 1
        return _("{round}, game {number}", round=translated(pairing.title), number=number)
