"""`turnhall workers`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from turnhall.cli.common.calls import list_workers
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import notice, print_json
from turnhall.files.names import printable
from turnhall.v1 import work_pb2


def workers(
    server: ServerOption = None, data: DataOption = None, as_json: JsonFlag = False
) -> None:
    """List the workers that the hall has heard from in the last 15 seconds."""
    with open_hall(server, data) as client:
        found = list_workers(client)
    if as_json:
        print_json({"workers": [_as_json(worker) for worker in found]})
    elif not found:
        notice("No worker is connected. `turnhall worker` or `turnhall serve` starts one.")
    else:
        table = Table("worker", "busy", "slots", "sandbox", "version", box=None, pad_edge=False)
        table.columns[0].overflow = "fold"
        for worker in found:
            sandbox = "yes" if worker.sandbox else "no"
            cells = (worker.name, worker.busy, worker.slots, sandbox, worker.version)
            table.add_row(*(Text(printable(str(cell))) for cell in cells))
        Console().print(table)
        for worker in found:
            if worker.problem:
                notice(printable(f"{worker.name} is failing: {worker.problem}"))


def _as_json(worker: work_pb2.Worker) -> dict[str, object]:
    plain = ("name", "slots", "busy", "sandbox", "version", "rules_version", "problem")
    seen = {"seen_time": worker.seen_time.ToJsonString()}
    return {field: getattr(worker, field) for field in plain} | seen
