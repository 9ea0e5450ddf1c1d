"""`turnhall bot list`."""

from typing import Annotated

from typer import Argument

from turnhall.bots.needs import waits_for_text
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.versions import newest_kept, version_json, versions_of
from turnhall.cli.common.views.tables import print_table
from turnhall.client.hall import pages
from turnhall.client.labels import version_state
from turnhall.v1 import bots_pb2


def bot_list(
    which: Annotated[
        str, Argument(metavar="[OWNER[/NAME[@VERSION]]]", help="Default: everyone's bots.")
    ] = "",
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List each bot's newest version, or one bot's versions with what its last check said."""
    which = clean_argument(which).rstrip("/")
    with open_hall(server, data) as client:
        if "/" in which or ":" in which:
            versions = versions_of(client, which)
        else:
            listed = pages(client.bots.ListBots, bots_pb2.ListBotsRequest(owner=which))
            versions = [version for page in listed for version in page.bots]
    if as_json:
        print_json({"bots": [version_json(version) for version in versions]})
    elif versions:
        titles = ("Bot", "Check", "Games", "Language", "Submitted (UTC)")
        print_table([titles, *map(_row, versions)])
        if "unchecked" in map(version_state, versions):
            notice(
                "An unchecked version is a copy sent by `compare`, `play` or a tournament file. "
                "OWNER/NAME alone plays the last one that passed; `turnhall bot submit` makes one."
            )
        if any(map(_is_private, versions)):
            notice("Only its owner and the organizers see a private version.")
        if output := newest_kept(versions).check_output:
            say(f"\n{output}")
        for version in versions:
            if version.lacking:
                notice(
                    f"No worker can check {version.reference}. {waits_for_text(version.lacking)}"
                )
    elif which:
        notice(f"No bot has the owner {which}. For one bot's versions, write OWNER/NAME.")
    else:
        notice("No bot has been submitted. `turnhall bot new NAME` starts one.")


def _is_private(version: bots_pb2.BotVersion) -> bool:
    return version.private and version.state != bots_pb2.VERSION_STATE_DELETED


def _row(version: bots_pb2.BotVersion) -> tuple[str, ...]:
    state = version_state(version)
    if state == "passed" and version.failed_games:
        state = f"failed in {', '.join(version.failed_games)}"
    state += ", private" if _is_private(version) else ""
    return (
        version.reference,
        "-" if version.remote and state != "deleted" else state,
        ", ".join(version.games) or "any",
        "remote" if version.remote else version.language,
        f"{version.create_time.ToDatetime():%Y-%m-%d %H:%M}",
    )
