"""HallService: what the hall is, and how its workers are doing."""

from turnhall import __version__
from turnhall.client.protos import timestamp, to_proto
from turnhall.games.registry import rules_versions
from turnhall.v1 import work_pb2 as pb
from turnhall.v1.work_pb2_grpc import HallServiceServicer
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.store import Store
from turnhall_services.store.documents import Worker


class HallService(HallServiceServicer):
    def __init__(self, store: Store, referee_address: str) -> None:
        self._store = store
        self._referee_address = referee_address

    def GetHall(self, request: pb.GetHallRequest, _: object) -> pb.GetHallResponse:
        return pb.GetHallResponse(
            version=__version__,
            rules_version=max(rules_versions().values()),
            referee_address=self._referee_address,
        )

    def ListWorkers(self, request: pb.ListWorkersRequest, _: object) -> pb.ListWorkersResponse:
        busy = self._store.leases.held_by_worker()
        workers = [
            to_proto(
                pb.Worker,
                worker,
                busy=min(busy[worker.name], worker.slots),
                seen_time=timestamp(worker.seen_ms),
                problem=_problem_of(worker, current_caller()),
            )
            for worker in self._store.leases.workers()
        ]
        return pb.ListWorkersResponse(workers=workers)


def holdup(store: Store, caller: Caller) -> str:
    """What may be keeping games from being played. Empty if nothing is known."""
    if unwritable := store.why_unwritable():
        return unwritable
    workers = store.leases.workers()
    if workers and all(worker.problem for worker in workers):
        cause = _problem_of(workers[0], caller)
        return f"every worker has work that keeps failing. {workers[0].name}: {cause}"
    return ""


def _problem_of(worker: Worker, caller: Caller) -> str:
    """The cause can name a private match or a path of the machine."""
    if worker.problem and not caller.is_staff:
        return "its work keeps failing. An organizer can see why."
    return worker.problem
