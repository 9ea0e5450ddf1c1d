"""TournamentService."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator

from turnhall.client.protos import settings_message, timestamp, to_proto
from turnhall.errors import InputError
from turnhall.tournaments.plan import plan_size
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall.v1.tournaments_pb2_grpc import TournamentServiceServicer
from turnhall_services.coordinator import status
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.coordinator.tournaments import entries, lifecycle, matches
from turnhall_services.coordinator.tournaments.archiving import Archiver
from turnhall_services.coordinator.tournaments.audit import Audit
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import (
    corrections_to_proto,
    player_to_proto,
    ruleset_to_proto,
)
from turnhall_services.rpc.access import current_caller
from turnhall_services.rpc.errors import NotAllowed
from turnhall_services.rpc.paging import page_of
from turnhall_services.rpc.quota import admit_experiment
from turnhall_services.rpc.waiting import changes
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Tournament

_MAX_CELLS = 10_000
_OVER = (pb.TOURNAMENT_STATE_FINISHED, pb.TOURNAMENT_STATE_CANCELLED)


def _restricted(tournament: Tournament) -> pb.Tournament:
    """What an author needs in order to enter, and nothing of who else has."""
    return pb.Tournament(
        id=tournament.id,
        settings=settings_message(tournament, ruleset_to_proto(tournament.ruleset)),
        state=pb.TournamentState.Value(f"TOURNAMENT_STATE_{tournament.state.name}"),
        organizer=tournament.organizer,
        create_time=timestamp(tournament.created_ms),
        restricted=True,
    )


class TournamentService(TournamentServiceServicer):
    def __init__(
        self,
        store: Store,
        schedules: Schedules,
        standings: Standings,
        director: Director,
        archiver: Archiver,
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._standings = standings
        self._director = director
        self._archiver = archiver

    def CreateTournament(
        self, request: pb.CreateTournamentRequest, _: object
    ) -> pb.CreateTournamentResponse:
        tournament, existed = lifecycle.create(
            self._store, self._schedules, request, current_caller()
        )
        self._director.advance(tournament.id)
        return pb.CreateTournamentResponse(tournament=self._to_proto(tournament), existed=existed)

    def ChangeTournament(
        self, request: pb.ChangeTournamentRequest, _: object
    ) -> pb.ChangeTournamentResponse:
        caller = current_caller()
        tournament = self._schedules.named(request.tournament_id, caller).tournament
        user = caller.name
        if not caller.manages(tournament.contest) and tournament.organizer != user:
            raise NotAllowed("only an organizer changes a tournament.")
        edits: dict[int, Callable[[Tournament], Audit]] = {
            pb.CHANGE_START: lambda stored: lifecycle.start_next(self._store, stored, user),
            pb.CHANGE_PAUSE: lambda stored: lifecycle.pause(stored, user),
            pb.CHANGE_RESUME: lambda stored: lifecycle.resume(stored, user),
            pb.CHANGE_CANCEL: lambda stored: lifecycle.cancel(self._store, stored, user),
            pb.CHANGE_FINISH: lambda stored: lifecycle.finish_ladder(self._store, stored, user),
        }
        if request.change == pb.CHANGE_ARCHIVE:
            tournament = self._archiver.archive(tournament, user)
        elif request.change in edits:
            edit, admit = edits[request.change], admit_experiment(caller)
            tournament = self._store.tournaments.change(tournament.id, edit, admit)
            self._director.advance(tournament.id)
            self._director.wind_up(tournament)
        else:
            raise InputError("say which change to make.")
        return pb.ChangeTournamentResponse(tournament=self._to_proto(tournament))

    def EnterBot(self, request: pb.EnterBotRequest, _: object) -> pb.EnterBotResponse:
        caller = current_caller()
        # Someone not yet entered can't see a tournament for entrants, but may enter an open one.
        schedule = self._schedules.named(request.tournament_id, None)
        if not schedule.tournament.open_entry:
            self._schedules.named(request.tournament_id, caller)
        tournament = self._store.tournaments.change(
            schedule.tournament.id, lambda t: entries.enter(self._store, t, request.entry, caller)
        )
        entries.publish_entries(self._store, tournament, caller.name)
        return pb.EnterBotResponse(tournament=self._to_proto(tournament))

    def WithdrawBot(self, request: pb.WithdrawBotRequest, _: object) -> pb.WithdrawBotResponse:
        caller = current_caller()
        tournament = self._store.tournaments.change(
            self._schedules.named(request.tournament_id, caller).tournament.id,
            lambda stored: entries.withdraw(stored, request.bot, caller),
        )
        return pb.WithdrawBotResponse(tournament=self._to_proto(tournament))

    def ListTournaments(
        self, request: pb.ListTournamentsRequest, _: object
    ) -> pb.ListTournamentsResponse:
        caller = current_caller()
        (place, size), response = page_of(request), pb.ListTournamentsResponse()
        user = None if caller.is_staff else caller.name
        while ids := self._store.tournaments.newest(place, size + 1, user):
            for schedule in map(self._schedules.get, ids):
                is_open = schedule and request.with_restricted and schedule.is_open_to(caller)
                if schedule and (is_open or schedule.is_visible_to(caller)):
                    if len(response.tournaments) == size:
                        response.next_page_token = str(place)
                        return response
                    to_show = self._to_proto if schedule.is_visible_to(caller) else _restricted
                    response.tournaments.append(to_show(schedule.tournament))
                place += 1
        return response

    def GetTournament(
        self, request: pb.GetTournamentRequest, _: object
    ) -> pb.GetTournamentResponse:
        caller = current_caller()
        schedule = self._schedules.named(request.tournament_id, caller, or_open=True)
        if not schedule.is_visible_to(caller):
            return pb.GetTournamentResponse(tournament=_restricted(schedule.tournament))
        # The state is read first, so that a finished tournament never comes with earlier standings.
        shown, standings = self._to_proto(schedule.tournament), self._standings.of(schedule)
        tournament = schedule.tournament
        entrants = [
            player_to_proto(each, index) for index, each in enumerate(tournament.entrants)
        ] or [
            records_pb2.Player(
                name=entry.name,
                bot=entry.reference,
                owner=entry.owner,
                version=entry.pinned,
                entrant=index,
                params=entry.settings,
            )
            for index, entry in enumerate(tournament.entries)
        ]
        response = pb.GetTournamentResponse(
            tournament=shown,
            entrants=entrants,
            standings=standings,
            left_out=[to_proto(pb.LeftOut, each) for each in tournament.left_out],
            corrections=corrections_to_proto(tournament),
            superseded=[index for index, each in enumerate(tournament.entrants) if each.superseded],
            lacking=lifecycle.lacking_for(self._store, tournament),
        )
        self._director.experiments.add_report(schedule, response)
        return response

    async def WatchTournament(
        self, request: pb.WatchTournamentRequest, _: object
    ) -> AsyncIterator[pb.WatchTournamentResponse]:
        caller = current_caller()

        def read(tournament_id: str) -> tuple[pb.Tournament, int]:
            tournament = self._schedules.named(tournament_id, caller).tournament
            return self._to_proto(tournament), tournament.revision

        timings = self._store.timings
        sent = await asyncio.to_thread(read, request.tournament_id)
        yield pb.WatchTournamentResponse(tournament=sent[0])
        holdup, probe_due = "", time.monotonic() + timings.probe_s
        async with changes(self._store, f"tournament:{sent[0].id}") as wait:
            while sent[0].state not in _OVER:
                is_running = sent[0].state == pb.TOURNAMENT_STATE_RUNNING
                await wait(timings.progress_s if is_running else 2.0)
                if (latest := await asyncio.to_thread(read, sent[0].id)) != sent:
                    sent, holdup, probe_due = latest, "", time.monotonic() + timings.probe_s
                    yield pb.WatchTournamentResponse(tournament=sent[0])
                elif is_running and time.monotonic() > probe_due:
                    probe_due = time.monotonic() + timings.probe_s
                    found = await asyncio.to_thread(status.holdup, self._store, caller)
                    if found != holdup:
                        holdup = found
                        yield pb.WatchTournamentResponse(tournament=sent[0], holdup=holdup)

    def GetCrosstable(
        self, request: pb.GetCrosstableRequest, _: object
    ) -> pb.GetCrosstableResponse:
        tournament = self._schedules.named(request.tournament_id, current_caller()).tournament
        everyone = range(len(tournament.entrants))
        rows, columns = request.rows or everyone, request.columns or everyone
        if len(rows) * len(columns) > _MAX_CELLS:
            raise InputError(f"ask for at most {_MAX_CELLS:,} cells at once, by rows and columns.")
        cells = self._standings.crosstable(tournament.id, list(rows), list(columns))
        return pb.GetCrosstableResponse(matchups=cells)

    def ListMatches(self, request: pb.ListMatchesRequest, _: object) -> pb.ListMatchesResponse:
        return matches.list_matches(self._store, self._schedules, request, current_caller())

    def ExportMatches(
        self, request: pb.ExportMatchesRequest, _: object
    ) -> Iterator[pb.ExportMatchesResponse]:
        yield from matches.export_matches(self._store, self._schedules, request, current_caller())

    def ListAuditEntries(
        self, request: pb.ListAuditEntriesRequest, _: object
    ) -> pb.ListAuditEntriesResponse:
        page, caller, named = page_of(request), current_caller(), request.tournament_id
        tournament = self._schedules.named(named, caller).tournament if named else None
        if not caller.manages(tournament.contest if tournament else ""):
            raise NotAllowed("only an organizer reads the audit log.")
        tournament_id = tournament.id if tournament else ""
        audit, token = page.trim(self._store.audit.read(tournament_id, page.start, page.size + 1))
        shown = [to_proto(pb.AuditEntry, each, time=timestamp(each.time_ms)) for each in audit]
        return pb.ListAuditEntriesResponse(entries=shown, next_page_token=token)

    def _to_proto(self, tournament: Tournament) -> pb.Tournament:
        games, set_aside = self._standings.games(tournament)
        field = len(tournament.entrants or tournament.entries)
        overloaded_games, overloaded_ms = self._store.tournaments.overload(tournament.id)
        is_finished = tournament.state is EventState.FINISHED
        planned = games if is_finished else max(0, plan_size(tournament.plan, field)[1] - set_aside)
        return to_proto(
            pb.Tournament,
            tournament,
            settings=settings_message(tournament, ruleset_to_proto(tournament.ruleset)),
            state=f"TOURNAMENT_STATE_{tournament.state.name}",
            entrant_count=field,
            games=games,
            awaits_checks=tournament.state is EventState.CREATED and tournament.closed_ms > 0,
            held_stage=0 if tournament.state.is_over else tournament.held_stage,
            past_deadline=0 < tournament.deadline_ms <= self._store.now_ms(),
            overloaded_games=overloaded_games,
            overload_time=timestamp(overloaded_ms),
            planned_games=min(planned, 2**31 - 1),
            create_time=timestamp(tournament.created_ms),
            start_time=timestamp(tournament.started_ms),
            end_time=timestamp(tournament.ended_ms),
        )
