"""Puts the referee's parts together."""

from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.service import RefereeService
from turnhall_services.rpc.assembled import Assembled
from turnhall_services.store import Store


def assemble_referee(store: Store, schedules: Schedules) -> Assembled:
    service = RefereeService(store, schedules)
    return Assembled([service], [service.timekeeper.chore])
