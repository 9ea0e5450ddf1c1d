"""Fetches an audit log whole, and prints it."""

from turnhall.cli.common.output import print_json
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_json, time_text
from turnhall.client.hall import HallClient, pages
from turnhall.v1 import tournaments_pb2 as pb


def print_audit(client: HallClient, tournament: str = "", *, as_json: bool) -> None:
    """With no tournament, it is the hall's own."""
    request = pb.ListAuditEntriesRequest(tournament_id=tournament)
    listed = pages(client.tournaments.ListAuditEntries, request)
    entries = [entry for page in listed for entry in page.entries]
    if as_json:
        shown = [
            {"time": time_json(e.time), "user": e.user, "action": e.action, "detail": e.detail}
            for e in entries
        ]
        print_json({"entries": shown})
    else:
        lines = [
            [time_text(e.time), e.user or "(the hall)", e.action, " ".join(e.detail.split())]
            for e in entries
        ]
        print_table([["When", "Who", "Did", ""], *lines])
