"""Puts the coordinator's parts together."""

from collections.abc import Mapping

import grpc

from turnhall.v1.accounts_pb2_grpc import add_AccountServiceServicer_to_server
from turnhall.v1.bots_pb2_grpc import add_BotServiceServicer_to_server
from turnhall.v1.contests_pb2_grpc import add_ContestServiceServicer_to_server
from turnhall.v1.files_pb2_grpc import add_FileServiceServicer_to_server
from turnhall.v1.jury_pb2_grpc import add_JuryServiceServicer_to_server
from turnhall.v1.leaderboards_pb2_grpc import add_LeaderboardServiceServicer_to_server
from turnhall.v1.sign_in_pb2_grpc import add_SignInServiceServicer_to_server
from turnhall.v1.tournaments_pb2_grpc import add_TournamentServiceServicer_to_server
from turnhall.v1.work_pb2_grpc import (
    add_HallServiceServicer_to_server,
    add_WorkServiceServicer_to_server,
)
from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS
from turnhall_services.coordinator.accounts.renaming import Renamer
from turnhall_services.coordinator.accounts.service import AccountService
from turnhall_services.coordinator.accounts.sign_in import SignInService
from turnhall_services.coordinator.bots.files import FileService
from turnhall_services.coordinator.bots.service import BotService
from turnhall_services.coordinator.contests.director import ContestDirector
from turnhall_services.coordinator.contests.service import ContestService
from turnhall_services.coordinator.jobs.service import WorkService
from turnhall_services.coordinator.jobs.sweep import Sweep
from turnhall_services.coordinator.jobs.tidying import tidier
from turnhall_services.coordinator.jobs.waker import Waker
from turnhall_services.coordinator.jury.service import JuryService
from turnhall_services.coordinator.results.leaderboards import Leaderboards
from turnhall_services.coordinator.results.service import LeaderboardService
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.coordinator.status import HallService
from turnhall_services.coordinator.tournaments.archiving import Archiver
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.coordinator.tournaments.service import TournamentService
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store
from turnhall_services.store.periodic import PeriodicJob


def assemble_coordinator(
    server: grpc.aio.Server,
    store: Store,
    schedules: Schedules,
    redis_url: str,
    referee_address: str,
    tokens: Mapping[str, str],
) -> list[PeriodicJob]:
    """Add its services to the server, and return its periodic jobs."""
    for account, token in tokens.items():
        store.accounts.set_service_token(account, SERVICE_ACCOUNTS[account], token)
    tallies = Tallies(store, schedules)
    boards = Leaderboards(store, schedules, tallies)
    director = Director(store, schedules, tallies, boards)
    work = WorkService(store, schedules, director)
    archiver = Archiver(store, schedules, tallies)
    standings = Standings(store, tallies)
    tournaments = TournamentService(store, schedules, standings, director, archiver)
    contest_director = ContestDirector(store, schedules, standings, director)
    contests = ContestService(store, schedules, standings, contest_director)
    renamer = Renamer(store, director, boards)
    add_AccountServiceServicer_to_server(AccountService(store, renamer), server)
    add_BotServiceServicer_to_server(BotService(store, schedules), server)
    add_ContestServiceServicer_to_server(contests, server)
    add_FileServiceServicer_to_server(FileService(store), server)
    add_HallServiceServicer_to_server(HallService(store, schedules, referee_address), server)
    add_JuryServiceServicer_to_server(
        JuryService(store, schedules, tallies, boards, director), server
    )
    add_LeaderboardServiceServicer_to_server(LeaderboardService(store, boards), server)
    add_SignInServiceServicer_to_server(SignInService(store), server)
    add_TournamentServiceServicer_to_server(tournaments, server)
    add_WorkServiceServicer_to_server(work, server)
    sweep = Sweep(store, schedules, director, boards, work)
    return [
        sweep.job,
        work.idle_slots.job,
        Waker(store, redis_url).job,
        tidier(store, schedules),
        archiver.job,
        contest_director.job,
        renamer.job,
    ]
