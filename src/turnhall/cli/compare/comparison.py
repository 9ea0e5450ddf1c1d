"""Plays two bots against each other until a sequential test decides."""

from pathlib import Path

from msgspec.structs import asdict

from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.tournaments import steps
from turnhall.cli.common.tournaments.following import Follower
from turnhall.cli.common.tournaments.packing import Bundles
from turnhall.client import HallClient
from turnhall.gamekit import Json
from turnhall.ratings.sprt import Sprt, difference
from turnhall.tournaments.file import TournamentFile
from turnhall.v1 import tournaments_pb2 as pb


class Comparison:
    """The first entrant is the new bot, and every figure is from its side."""

    def __init__(
        self, client: HallClient, file: TournamentFile, bundles: Bundles, sprt: Sprt
    ) -> None:
        self._client = client
        self._sprt = sprt
        self._max_games = file.settings.plan.stages[0].games
        self._id = steps.create(client, file, bundles, start=True, resume=True).id
        self._cell = pb.Matchup(pairs=[0] * 5)
        self._judgement = sprt.judge(self._cell.pairs)

    def play(self, data: Path | None, as_json: bool) -> None:
        follower = Follower(self._client, self._id, data)
        try:
            with steps.stopped_on_leaving(self._client, pb.CHANGE_CANCEL) as tournament_ids:
                tournament_ids.append(self._id)
                report = follower.follow(self._look)
        except KeyboardInterrupt:
            self._print(follower.report(), as_json)
            raise
        self._print(report, as_json)

    def _look(self, _: pb.Tournament) -> str | None:
        """The figures stay as they were when the test decided, though a few more games may end."""
        if self._judgement.verdict == "undecided":
            request = pb.GetCrosstableRequest(tournament_id=self._id, rows=[0], columns=[1])
            for cell in self._client.tournaments.GetCrosstable(request).matchups:
                self._cell = cell
                self._judgement = self._sprt.judge(cell.pairs, cell.distinct_pairs)
        if self._judgement.verdict != "undecided":
            return None
        cell = self._cell
        record = f"+{cell.wins} ={cell.draws} -{cell.losses}"
        return f"{counted(self._games, 'game')}, {record}; {self._llr_text()}"

    @property
    def _games(self) -> int:
        return self._cell.wins + self._cell.draws + self._cell.losses

    def _llr_text(self) -> str:
        judged = self._judgement
        return f"LLR {judged.llr:+.2f} ({judged.lower:+.2f} to {judged.upper:+.2f})"

    def _print(self, report: pb.GetTournamentResponse, as_json: bool) -> None:
        new, old = (player.name for player in report.entrants)
        cell, figures = self._cell, self._json(new, old)
        if as_json:
            print_json(figures)
        else:
            say(
                f"{new} against {old}: {cell.wins:,} won, {cell.draws:,} drawn and "
                f"{cell.losses:,} lost, in {counted(self._games, 'game')}"
            )
            say(f"Pairs scoring 0, ½, 1, 1½, 2: {', '.join(map(str, cell.pairs))}")
            if any(cell.pairs):
                say(f"Elo {figures['elo']:+.0f} ± {figures['elo_error']:.0f}; {self._llr_text()}")
            say(self._verdict(new, old))
        if report.tournament.error:
            notice(f"The hall stopped it: {report.tournament.error}")
        if repeats := sum(cell.pairs) - cell.distinct_pairs:
            notice(f"{repeats:,} of {sum(cell.pairs):,} pairs were repeats, and are no evidence.")

    def _verdict(self, new: str, old: str) -> str:
        sprt, verdict = self._sprt, self._judgement.verdict
        if verdict == "stronger" and sprt.elo0 >= 0:
            return f"{new} is stronger than {old}."
        if verdict == "stronger":
            return f"{new} trails {old} by less than {-sprt.elo0:g} {sprt.model} Elo, if at all."
        if verdict == "not_stronger" and sprt.elo1 > 0:
            return f"{new} is not stronger than {old}, or by under {sprt.elo1:g} {sprt.model} Elo."
        if verdict == "not_stronger":
            return f"{new} is weaker than {old}."
        if self._games < self._max_games:
            return "No verdict: it was stopped too soon."
        if 2 * self._cell.distinct_pairs < sum(self._cell.pairs):
            return "No verdict: the games repeat. In Dots, more --openings would vary them."
        return "No verdict: raise --max-games, or set --elo0 and --elo1 further apart."

    def _json(self, new: str, old: str) -> Json:
        cell, judged = self._cell, self._judgement
        lead = difference(cell.pairs, cell.distinct_pairs)
        return {
            "id": self._id,
            "new": new,
            "old": old,
            "verdict": judged.verdict,
            "games": self._games,
            "wins": cell.wins,
            "draws": cell.draws,
            "losses": cell.losses,
            "pairs": list(cell.pairs),
            "distinct_pairs": cell.distinct_pairs,
            "elo": lead.elo,
            "elo_error": lead.error,
            "likelihood_of_superiority": lead.likelihood_of_superiority,
            "llr": judged.llr,
            "llr_lower": judged.lower,
            "llr_upper": judged.upper,
            **asdict(self._sprt),
        }
