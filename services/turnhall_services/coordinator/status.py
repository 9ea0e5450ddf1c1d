"""HallService: what the hall is, and how its workers are doing."""

from collections import defaultdict
from collections.abc import Sequence

from turnhall import __version__
from turnhall.bots.needs import GAME, SANDBOX
from turnhall.bots.tools import TOOLS
from turnhall.client.protos import timestamp, to_proto
from turnhall.games.registry import own_rules_version, rules_versions
from turnhall.v1 import work_pb2 as pb
from turnhall.v1.work_pb2_grpc import HallServiceServicer
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.store import Store
from turnhall_services.store.documents import WorkClass, Worker
from turnhall_services.store.ids import MatchId
from turnhall_services.store.lines import Line
from turnhall_services.store.needs import lacking

_WAITING_SHOWN = 20


class HallService(HallServiceServicer):
    def __init__(self, store: Store, schedules: Schedules, referee_address: str) -> None:
        self._store = store
        self._schedules = schedules
        self._referee_address = referee_address

    def GetHall(self, request: pb.GetHallRequest, _: object) -> pb.GetHallResponse:
        return pb.GetHallResponse(
            version=__version__,
            rules_version=own_rules_version(),
            referee_address=self._referee_address,
        )

    def ListWorkers(self, request: pb.ListWorkersRequest, _: object) -> pb.ListWorkersResponse:
        leases, caller, response = self._store.leases, current_caller(), pb.ListWorkersResponse()
        work = defaultdict(list)
        for held in sorted(leases.held(), key=lambda held: held.since_ms):
            work[held.worker].append(self._work(held.work_class, held.item, caller, held.since_ms))
        workers, lines = leases.workers(), self._store.lines.all()
        for worker in workers:
            shown = to_proto(
                pb.Worker,
                worker,
                busy=min(len(work[worker.name]), worker.slots),
                work=work[worker.name],
                seen_time=timestamp(worker.seen_ms),
                problem=_problem_of(worker, caller),
                game_rules={g: v for g, v in rules_versions().items() if worker.meets(GAME + g)},
                abilities=pb.Abilities(
                    tools=filter(worker.meets, TOOLS), runs_submitted=worker.meets(SANDBOX)
                ),
                account=worker.account if caller.is_staff else "",
            )
            response.workers.append(shown)
        for kind in WorkClass:
            if own := [line for line in lines if line.work_class is kind]:
                response.waiting.append(self._waiting(own, caller))
        unmet = defaultdict(list)
        for line in lines:
            if needs := lacking(line.needs, workers):
                unmet[line.work_class, tuple(needs)].append(line)
        response.unmet.extend(self._waiting(own, caller, key[1]) for key, own in unmet.items())
        return response

    def _waiting(
        self, lines: Sequence[Line], caller: Caller, lacks: Sequence[str] = ()
    ) -> pb.WaitingWork:
        kind = lines[0].work_class
        owners, items = self._store.lines.waiting(lines, _WAITING_SHOWN * caller.is_staff)
        following = [self._work(kind, item, caller) for item in items]
        return pb.WaitingWork(
            work_class=_class_of(kind), owners=owners, next=following, lacking=lacks
        )

    def _work(self, kind: WorkClass, item: str, caller: Caller, since_ms: int = 0) -> pb.Work:
        work = pb.Work(work_class=_class_of(kind), start_time=timestamp(since_ms))
        if not caller.is_staff:
            return work
        if kind is WorkClass.CHECK:
            work.owner, work.subject = item.partition("/")[0], item
        elif schedule := self._schedules.of_event(item):
            work.owner, work.name = schedule.event.organizer, schedule.event.name
            work.subject = str(MatchId(item, 0)) if kind is WorkClass.FRIENDLY else item
        return work


def _class_of(kind: WorkClass) -> pb.WorkClass.ValueType:
    return pb.WorkClass.Value(f"WORK_CLASS_{kind.name}")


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
