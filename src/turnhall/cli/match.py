"""`turnhall match cancel`."""

from typing import Annotated

from typer import Argument

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import print_json, say
from turnhall.v1 import referee_pb2


def cancel(
    match: Annotated[
        str,
        Argument(metavar="MATCH", help="Its id, as on its page. `workers` lists friendly matches."),
    ],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """End a match now, with no winner. For organizers.

    In a tournament it gives nobody points, is not rated, and is not played again.
    """
    match = clean_argument(match)
    with open_hall(server, data) as client:
        client.referee.CancelMatch(referee_pb2.CancelMatchRequest(match_id=match))
    if as_json:
        print_json({"match": match, "cancelled": True})
    else:
        say(f"Match {match} is cancelled.")
