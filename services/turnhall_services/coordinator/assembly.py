"""Puts the coordinator's parts together."""

from collections.abc import Mapping

from turnhall_services.coordinator.accounts.service import SERVICE_ACCOUNTS, AccountService
from turnhall_services.coordinator.bots.files import FileService
from turnhall_services.coordinator.bots.service import BotService
from turnhall_services.coordinator.jobs.service import WorkService
from turnhall_services.coordinator.jobs.sweep import Sweep, tidier
from turnhall_services.coordinator.jobs.waker import Waker
from turnhall_services.coordinator.jobs.workers import HallService
from turnhall_services.coordinator.results.leaderboards import Boards
from turnhall_services.coordinator.results.service import LeaderboardService
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.coordinator.tournaments.service import TournamentService
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.assembled import Assembled
from turnhall_services.store import Store


def assemble_coordinator(
    store: Store,
    schedules: Schedules,
    redis_url: str,
    referee_address: str,
    tokens: Mapping[str, str],
) -> Assembled:
    for account, token in tokens.items():
        store.accounts.set_service_token(account, SERVICE_ACCOUNTS[account], token)
    tallies = Tallies(store)
    boards = Boards(store, schedules, tallies)
    director = Director(store, schedules, tallies, boards)
    work = WorkService(store, schedules, director)
    services = [
        AccountService(store),
        BotService(store, schedules),
        FileService(store),
        HallService(store, referee_address),
        LeaderboardService(store, boards),
        TournamentService(store, schedules, Standings(store, tallies), director),
        work,
    ]
    sweep = Sweep(store, schedules, director, boards, work)
    return Assembled(services, [sweep.chore, Waker(store, redis_url).chore, tidier(store)])
