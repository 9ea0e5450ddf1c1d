"""`turnhall bot record`: one finished match, as a file for `verify` and `analyse`."""

from typing import Annotated

from typer import Argument

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    GameFileOption,
    JsonFlag,
    ServerOption,
    clean_argument,
)
from turnhall.cli.common.output import notice
from turnhall.cli.common.record_files import check_writable, save_record
from turnhall.client.protos import record_from_message
from turnhall.client.transfers import fetch_ruleset
from turnhall.files.names import printable
from turnhall.matches.record import record_json
from turnhall.records.exports import files_beside, sheet_text
from turnhall.v1 import referee_pb2


def bot_record(
    match: Annotated[str, Argument(metavar="MATCH", help="An id, as `bot logs` lists them.")],
    out: GameFileOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print a finished match as a sheet, or with --json as a record, or save it."""
    if out is not None:
        check_writable(out)
    with open_hall(server, data) as client:
        request = referee_pb2.GetRecordRequest(match_id=clean_argument(match))
        message = client.referee.GetRecord(request).record
        ruleset = fetch_ruleset(client, message.ruleset)
    record = record_from_message(message)
    if record.is_cancelled:
        notice("This match was cancelled. The last resignations only end it, and nobody won.")
    if record.replaced:
        notice("The jury has replaced this match, so its result doesn't count.")
    if out is not None:
        save_record(record, ruleset, out)
    elif files_beside(ruleset):
        notice("Its word list is not built in. With --out, that is saved too.")
    if as_json:
        print(record_json(record).decode())
    elif out is None:
        print(printable(sheet_text(record, ruleset.files().__getitem__)), end="")
