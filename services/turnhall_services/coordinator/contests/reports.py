"""A contest as the API shows it: to anyone, to a team's member, and to a manager."""

from collections import defaultdict

from turnhall.bots.fingerprints import starter_hashes
from turnhall.client.contest_protos import contest_settings_message
from turnhall.client.protos import timestamp
from turnhall.runtime.limits import DAY_MS
from turnhall.v1 import contests_pb2 as pb
from turnhall_services.coordinator.contests import uploads
from turnhall_services.coordinator.contests.baselines import baseline_versions, unready
from turnhall_services.coordinator.contests.marks import shares
from turnhall_services.coordinator.contests.team_bots import TeamBot, team_bots
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.lookup.contests import is_contest_visible
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import ruleset_to_proto, version_to_proto, versions_in_full
from turnhall_services.rpc.access import Caller
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest, EventState, VersionState

_OWN_VERSIONS = 10


class Reports:
    def __init__(self, store: Store, schedules: Schedules, standings: Standings) -> None:
        self._store = store
        self._schedules = schedules
        self._standings = standings

    def brief(self, contest: Contest, caller: Caller) -> pb.Contest:
        practice, final = map(self._schedules.get, (contest.practice_id, contest.final_id))
        shown = pb.Contest(
            settings=contest_settings_message(contest, ruleset_to_proto(contest.ruleset)),
            state=self._state(contest, final.tournament.state if final else None),
            organizer=contest.organizer,
            team_count=len(contest.teams),
            practice=contest.practice_id if practice else "",
            final=contest.final_id if final else "",
            final_due=bool(contest.closed_ms and not contest.final_id),
            closes=timestamp(contest.closes_ms),
        )
        shown.settings.ClearField("pages")
        if not caller.manages(contest.name):
            shown.settings.ClearField("code")
            shown.settings.ClearField("assistants")
        return shown

    def _state(self, contest: Contest, final: EventState | None) -> pb.ContestState.ValueType:
        if not contest.is_ready:
            return pb.CONTEST_STATE_PREPARING
        if final is EventState.FINISHED:
            return pb.CONTEST_STATE_FINISHED
        if final and not final.is_over:
            return pb.CONTEST_STATE_FINAL
        if (now_ms := self._store.now_ms()) > contest.deadline_ms:
            return pb.CONTEST_STATE_CLOSED
        return pb.CONTEST_STATE_UPCOMING if now_ms < contest.opens_ms else pb.CONTEST_STATE_OPEN

    def whole(self, contest: Contest, caller: Caller, *, with_teams: bool = True) -> pb.Contest:
        shown = self.brief(contest, caller)
        if not is_contest_visible(contest, caller):
            settings = pb.ContestSettings(
                name=contest.name, join=contest.join, team_size=contest.team_size
            )
            return pb.Contest(settings=settings, state=shown.state, restricted=True)
        shown.settings.pages.update(contest.pages)
        for each in reversed(contest.announcements):
            shown.announcements.add(time=timestamp(each.time_ms), text=each.text)
        if team := contest.team_of(caller.name):
            own = TeamBot(team, self._store.bots.versions(contest.bot_of(team)))
            shown.own.CopyFrom(self._own(contest, own, caller))
        is_manager = caller.manages(contest.name)
        if is_manager and (waiting := unready(baseline_versions(self._store, contest))):
            shown.unready_baselines.extend(versions_in_full(self._store, waiting, caller))
        if with_teams:
            bots = team_bots(self._store, contest)
            bots.sort(key=lambda bot: bot.team.name.casefold())
            shown.teams.extend(_team(bot, in_full=is_manager or bot.team is team) for bot in bots)
            if is_manager:
                _flag_copies(contest, bots, list(shown.teams))
        return shown

    def _own(self, contest: Contest, bot: TeamBot, caller: Caller) -> pb.OwnTeam:
        now_ms = self._store.now_ms()
        refusal = uploads.why_closed(contest, bot.team, now_ms)
        refusal = refusal or uploads.why_none_left(contest, bot.versions, now_ms)
        own = pb.OwnTeam(
            team=_team(bot, in_full=True),
            versions=versions_in_full(self._store, bot.versions[::-1][:_OWN_VERSIONS], caller),
            refusal=str(refusal or ""),
            submissions_left=uploads.submissions_left(contest, bot.versions, now_ms),
            next_day=timestamp(uploads.day_start_ms(contest, now_ms) + DAY_MS),
        )
        schedule = self._schedules.get(bot.team.practice.tournament)
        if schedule and bot.playing and contest.baselines:
            run = schedule.tournament
            if run.entries[0].reference == bot.playing.reference:
                own.baseline_tournament_id, own.baselines_pending = run.id, not run.state.is_over
                own.baselines.update(shares(self._standings, run))
        if bot.playing and contest.baselines and not own.baseline_tournament_id:
            own.baselines_pending = now_ms <= contest.closes_ms
        return own


def _team(bot: TeamBot, *, in_full: bool) -> pb.Team:
    team, playing = bot.team, bot.playing
    shown = pb.Team(
        name=team.name, bot=playing.reference if playing else "", submissions=len(bot.versions)
    )
    if in_full:
        shown.MergeFrom(pb.Team(members=team.members, until=timestamp(team.until_ms)))
        shown.code, shown.handle = team.code, team.handle
        if kept := [each for each in bot.versions if each.state is not VersionState.DELETED]:
            shown.newest.CopyFrom(version_to_proto(kept[-1]))
            shown.newest.uploader = kept[-1].uploader
    return shown


def _flag_copies(contest: Contest, bots: list[TeamBot], shown: list[pb.Team]) -> None:
    uploaded_by = defaultdict(set)
    for bot in bots:
        for version in bot.versions:
            uploaded_by[version.source_hash].add(bot.team.name)
    same = defaultdict(set)
    for bot, team in zip(bots, shown, strict=True):
        sources = (bot.playing or bot.versions[-1]).source_hash if bot.versions else ""
        if sources in starter_hashes(contest.ruleset.game):
            team.is_starter = True
        elif sources:
            for other in uploaded_by[sources] - {team.name}:
                same[team.name].add(other)
                same[other].add(team.name)
    for team in shown:
        team.same_sources.extend(sorted(same[team.name]))
