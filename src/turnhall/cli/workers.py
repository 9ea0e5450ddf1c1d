"""`turnhall workers`."""

from collections.abc import Sequence

from turnhall.bots.needs import needs_text
from turnhall.bots.tools import languages_with
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_json, time_text
from turnhall.client.labels import work_class
from turnhall.gamekit import Json
from turnhall.v1 import work_pb2 as pb


def workers(
    server: ServerOption = None, data: DataOption = None, as_json: JsonFlag = False
) -> None:
    """List the workers heard from in the last 15 seconds, what each slot does, and what waits.

    Only organizers see whose work it is.
    """
    with open_hall(server, data) as client:
        found = client.hall.ListWorkers(pb.ListWorkersRequest())
    if as_json:
        print_json(
            {
                "workers": [_worker_json(worker) for worker in found.workers],
                "waiting": [_waiting_json(waiting) for waiting in found.waiting],
                "unmet": [
                    _waiting_json(each) | {"lacking": [*each.lacking]} for each in found.unmet
                ],
            }
        )
        return
    if found.workers:
        _print_workers(found.workers)
    else:
        notice("No worker is connected. `turnhall worker` or `turnhall serve` starts one.")
    for waiting in found.waiting:
        say(f"\nWaiting: {work_class(waiting)} work of {counted(waiting.owners, 'user')}")
        print_table(["", *_whose(work)] for work in waiting.next)
    for unmet in found.unmet:
        whose = f"{work_class(unmet)} work of {counted(unmet.owners, 'user')}"
        say(f"\nNo worker can do the {whose}. It needs one that has {needs_text(unmet.lacking)}.")
        print_table(["", *_whose(work)] for work in unmet.next)


def _print_workers(found: Sequence[pb.Worker]) -> None:
    rows = [
        [
            *(w.name, str(w.busy), str(w.slots), "yes" if w.sandbox else "no", w.version),
            *(" ".join(sorted(w.game_rules)), " ".join(languages_with(w.abilities.tools))),
            w.account,
        ]
        for w in found
    ]
    account = "account" if any(worker.account for worker in found) else ""
    heads = ["worker", "busy", "slots", "sandbox", "version", "games", "languages", account]
    print_table([heads, *rows])
    slots = [
        [worker.name, work_class(work), time_text(work.start_time), *_whose(work)]
        for worker in found
        for work in worker.work
    ]
    if slots:
        is_told_whose = any(work.subject for worker in found for work in worker.work)
        say()
        print_table([["slot of", "doing", "since", "for" if is_told_whose else "", ""], *slots])
    for worker in found:
        if worker.problem:
            notice(f"{worker.name} is failing: {worker.problem}")


def _whose(work: pb.Work) -> list[str]:
    return [work.owner, f"{work.name} ({work.subject})" if work.name else work.subject]


def _worker_json(worker: pb.Worker) -> Json:
    plain = ("name", "slots", "busy", "sandbox", "version", "rules_version", "problem", "account")
    return {field: getattr(worker, field) for field in plain} | {
        "games": sorted(worker.game_rules),
        "languages": languages_with(worker.abilities.tools),
        "tools": list(worker.abilities.tools),
        "seen_time": worker.seen_time.ToJsonString(),
        "work": [_work_json(work) for work in worker.work],
    }


def _waiting_json(waiting: pb.WaitingWork) -> Json:
    following = [_work_json(work) for work in waiting.next]
    return {"class": work_class(waiting), "owners": waiting.owners, "next": following}


def _work_json(work: pb.Work) -> Json:
    return {
        "class": work_class(work),
        "start_time": time_json(work.start_time),
        "owner": work.owner,
        "subject": work.subject,
        "name": work.name,
    }
