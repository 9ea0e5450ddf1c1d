"""ContestService."""

from collections.abc import Callable
from functools import partial

from turnhall.errors import InputError
from turnhall.v1 import contests_pb2 as pb
from turnhall.v1.contests_pb2_grpc import ContestServiceServicer
from turnhall_services.coordinator.contests import lifecycle, uploads
from turnhall_services.coordinator.contests.director import ContestDirector
from turnhall_services.coordinator.contests.marks import Marks
from turnhall_services.coordinator.contests.reports import Reports
from turnhall_services.coordinator.contests.roster import add_roster
from turnhall_services.coordinator.contests.teams import team_named
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.coordinator.times import LAST_TIME_MS
from turnhall_services.lookup.contests import (
    find_contest,
    is_contest_visible,
    managed_contest,
)
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.paging import page_of
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest


class ContestService(ContestServiceServicer):
    def __init__(
        self, store: Store, schedules: Schedules, standings: Standings, director: ContestDirector
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._director = director
        self._reports = Reports(store, schedules, standings)
        self._marks = Marks(store, schedules, standings)

    def CreateContest(
        self, request: pb.CreateContestRequest, _: object
    ) -> pb.CreateContestResponse:
        caller = current_caller()
        contest = lifecycle.create(self._store, self._schedules, request, caller)
        self._store.audit.add(caller.name, "create contest", contest.name)
        return pb.CreateContestResponse(contest=self._advanced(contest, caller))

    def EditContest(self, request: pb.EditContestRequest, _: object) -> pb.EditContestResponse:
        caller, store = current_caller(), self._store
        contest = managed_contest(store, request.contest, caller)
        contest, changed = lifecycle.edit(store, self._schedules, contest, request.settings, caller)
        if changed:
            store.audit.add(caller.name, "edit contest", f"{contest.name}: {', '.join(changed)}")
        return pb.EditContestResponse(contest=self._advanced(contest, caller), changed=changed)

    def ChangeContest(
        self, request: pb.ChangeContestRequest, _: object
    ) -> pb.ChangeContestResponse:
        caller = current_caller()
        before = managed_contest(self._store, request.contest, caller)
        action, detail, edit = self._change(before, request)
        contest = self._store.contests.change(before.name, edit)
        if contest.revision != before.revision:
            self._store.audit.add(caller.name, action, detail)
        return pb.ChangeContestResponse(contest=self._advanced(contest, caller))

    def _change(
        self, contest: Contest, request: pb.ChangeContestRequest
    ) -> tuple[str, str, Callable[[Contest], None]]:
        """The audit line's action and detail, and the edit."""
        now_ms = self._store.now_ms
        if request.HasField("announce"):
            return (
                "announce",
                contest.name,
                lambda c: lifecycle.announce(c, request.announce, now_ms()),
            )
        if request.HasField("extend"):
            team, until = request.extend.team, request.extend.until
            if not 0 < until.seconds < LAST_TIME_MS // 1000 or not 0 <= until.nanos < 10**9:
                raise InputError("say when the extension ends.")
            until_ms = until.seconds * 1000 + until.nanos // 10**6
            detail = f"{contest.owner_of(team_named(contest, team))} (until {until.ToJsonString()})"
            return "extend", detail, lambda c: lifecycle.extend(c, team, until_ms, now_ms())
        if request.freeze:
            return "freeze", contest.name, lambda c: c.freeze(now_ms())
        if request.start_final:
            return "call final", contest.name, partial(lifecycle.call_final, self._store)
        raise InputError("say which change to make.")

    def _advanced(self, contest: Contest, caller: Caller) -> pb.Contest:
        self._director.advance(contest.name)
        return self._reports.whole(self._store.contests.get(contest.name) or contest, caller)

    def ListContests(self, request: pb.ListContestsRequest, _: object) -> pb.ListContestsResponse:
        (place, size), caller = page_of(request), current_caller()
        response = pb.ListContestsResponse()
        for contest in map(self._store.contests.get, self._store.contests.names()[place:]):
            if contest and is_contest_visible(contest, caller):
                if len(response.contests) == size:
                    response.next_page_token = str(place)
                    break
                response.contests.append(self._reports.brief(contest, caller))
            place += 1
        return response

    def GetContest(self, request: pb.GetContestRequest, _: object) -> pb.GetContestResponse:
        caller = current_caller()
        contest = find_contest(self._store, request.contest, caller, to_join=True)
        shown = self._reports.whole(contest, caller, with_teams=not request.without_teams)
        return pb.GetContestResponse(contest=shown)

    def AddRoster(self, request: pb.AddRosterRequest, _: object) -> pb.AddRosterResponse:
        caller = current_caller()
        contest = managed_contest(self._store, request.contest, caller)
        return pb.AddRosterResponse(users=add_roster(self._store, contest, request.users, caller))

    def JoinContest(self, request: pb.JoinContestRequest, _: object) -> pb.JoinContestResponse:
        caller = current_caller()
        contest = find_contest(self._store, request.contest, caller, to_join=True)
        contest = uploads.join(self._store, contest, caller, request.code[:200], request.team[:200])
        team = contest.team_of(caller.name)
        assert team is not None
        caller = caller._replace(teams=[contest.owner_of(team)])
        return pb.JoinContestResponse(contest=self._reports.whole(contest, caller))

    def GetMarks(self, request: pb.GetMarksRequest, _: object) -> pb.GetMarksResponse:
        caller = current_caller()
        return self._marks.of(find_contest(self._store, request.contest, caller), caller)
