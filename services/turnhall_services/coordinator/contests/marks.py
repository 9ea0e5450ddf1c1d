"""Each person's share of the points against each baseline, and their team's place in the final."""

from turnhall.v1 import contests_pb2 as pb
from turnhall_services.coordinator.contests import tournaments
from turnhall_services.coordinator.contests.baselines import baseline_versions, unready
from turnhall_services.coordinator.contests.team_bots import TeamBot, entered_bots
from turnhall_services.coordinator.contests.uploads import last_arrival_ms
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    BaselineRun,
    Contest,
    EventState,
    Tournament,
    VersionState,
)


def shares(standings: Standings, run: Tournament) -> dict[str, float]:
    """By baseline. Once it is finished, a game that nobody won counts as one with no points."""
    found = {}
    for cell in standings.crosstable(run.id, [0], range(1, len(run.entrants))):
        is_whole = run.state is EventState.FINISHED
        games = run.plan.stages[0].games if is_whole else cell.wins + cell.draws + cell.losses
        found[run.entrants[cell.second].name] = (cell.wins + cell.draws / 2) / games
    return found


class Marks:
    def __init__(self, store: Store, schedules: Schedules, standings: Standings) -> None:
        self._store = store
        self._schedules = schedules
        self._standings = standings

    def of(self, contest: Contest, caller: Caller) -> pb.GetMarksResponse:
        is_manager = caller.manages(contest.name)
        if not (is_manager or contest.team_of(caller.name)):
            raise NotAllowed(f"{caller.name} is in no team of {contest.name}, so has no marks.")
        if self._store.now_ms() <= contest.closes_ms:
            raise WrongState(
                f"the marks of {contest.name} are played once its deadline and every extension "
                "have ended, so that nobody can learn their deals."
            )
        may_arrive = self._store.now_ms() <= last_arrival_ms(self._store, contest)
        uploaders = self._store.bots.uploaders(contest.closes_ms)
        bots = entered_bots(self._store, contest)
        bots = [bot for bot in bots if is_manager or caller.name in bot.team.members]
        runs = self._runs(contest, bots)
        response = pb.GetMarksResponse(
            baselines=[baseline.name for baseline in contest.baselines], team_count=len(bots)
        )
        for bot in bots:
            run = runs.get(bot.team.name)
            is_played = run and run.state is EventState.FINISHED
            has_games_left = bot.playing and contest.baselines and not is_played
            is_unsettled = may_arrive or bot.awaited or contest.owner_of(bot.team) in uploaders
            response.pending_teams += bool(has_games_left or is_unsettled)
        if response.pending_teams:
            return response
        ranks = self._ranks(contest)
        for bot in sorted(bots, key=lambda bot: bot.team.name.casefold()):
            run = runs.get(bot.team.name)
            earned = shares(self._standings, run) if run else {}
            for member in bot.team.members if is_manager else [caller.name]:
                response.marks.add(
                    name=member,
                    team=bot.team.name,
                    bot=bot.playing.reference if bot.playing else "",
                    baselines={name: earned.get(name, 0.0) for name in response.baselines},
                    rank=ranks.get(contest.owner_of(bot.team), 0),
                    tournament_id=run.id if run else "",
                )
        return response

    def _runs(self, contest: Contest, bots: list[TeamBot]) -> dict[str, Tournament]:
        """By team, those that count. One that was cancelled or deleted is played again."""
        versions = baseline_versions(self._store, contest)
        for version in unready(versions):
            if version.state is not VersionState.CHECKING:
                raise WrongState(f"the baseline {version.name} can't play. It must be mended.")
        rivals = list(zip((each.name for each in contest.baselines), versions, strict=True))
        runs, lost = {}, set()
        for team, playing in ((bot.team, bot.playing) for bot in bots):
            key = playing and tournaments.run_key(contest, playing, rivals, for_marks=True)
            if key != team.marks.key:
                continue
            schedule = self._schedules.get(team.marks.tournament)
            if schedule is None or schedule.tournament.state is EventState.CANCELLED:
                lost.add(team.marks.tournament)
            elif (run := schedule.tournament).state is EventState.PAUSED:
                cause = f" Its error: {run.error}" if run.error else ""
                raise WrongState(
                    f"the marks wait for {run.name} ({run.id}), which is paused.{cause}"
                )
            else:
                runs[team.name] = run
        if lost:
            self._store.contests.change(contest.name, lambda stored: _forget(stored, lost))
        return runs

    def _ranks(self, contest: Contest) -> dict[str, int]:
        final = self._schedules.get(contest.final_id)
        if final is None or final.tournament.state is not EventState.FINISHED:
            return {}
        return {row.player.owner: row.rank for row in self._standings.of(final).rows}


def _forget(contest: Contest, lost: set[str]) -> None:
    for team in contest.teams:
        if team.marks.tournament in lost:
            team.marks = BaselineRun()
