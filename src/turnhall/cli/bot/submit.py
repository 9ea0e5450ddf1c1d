"""`turnhall bot submit`: make a new version on the hall, and wait for its check."""

import os
import shlex
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from turnhall.bots import HALL_COULD_NOT_CHECK
from turnhall.bots.bundle import pack
from turnhall.bots.manifest import NOT_IN_BOT_NAMES
from turnhall.bots.needs import LOCAL_UNMET_S, waits_for_text
from turnhall.bots.params import split_settings
from turnhall.cli.common.halls import chosen_server, open_hall
from turnhall.cli.common.options import (
    BotNameOption,
    ContestOption,
    DataOption,
    JsonFlag,
    NoSandboxFlag,
    ServerOption,
    WorkersOption,
    clean_argument,
)
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.versions import version_json, versions_of
from turnhall.client import HallClient
from turnhall.client.calls import get_caller, list_workers
from turnhall.client.membership import contests_open_to
from turnhall.client.transfers import submit_bot
from turnhall.errors import CheckFailed, InputError, Unreachable
from turnhall.files.names import clean_name
from turnhall.v1 import bots_pb2

_POLL_S = 0.2


def bot_submit(
    path: Annotated[
        Path, Argument(metavar="PATH", help="A source file, an executable, a folder or an archive.")
    ],
    name: BotNameOption = None,
    contest: ContestOption = "",
    no_wait: Annotated[bool, Option("--no-wait", help="Don't wait for the check.")] = False,
    patience: Annotated[
        int, Option(min=0, metavar="SECONDS", help="How long to wait if the hall has no worker.")
    ] = 60,
    server: ServerOption = None,
    data: DataOption = None,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Upload a bot as a new version. A worker builds and checks it. Exits with 1 if it fails."""
    if split_settings(str(path), os.path.exists)[1]:
        raise InputError(
            "a version's defaults are those in its bot.toml. Change them there, or set parameters "
            "where it plays, as in `turnhall tournament enter CUP mine,depth=4`."
        )
    bundle = pack(path)
    if contest and name is not None:
        notice("A team's bot has the team's name, so --name is left out.")
    name = bundle.manifest.name if name is None else name
    name = clean_name(name, "a bot's name", forbidden=NOT_IN_BOT_NAMES)
    is_server = bool(chosen_server(server, data))
    if is_server and no_sandbox:
        notice("--no-sandbox is for a local hall. On a server, its operator decides.")
    with open_hall(server, data, plays=not no_wait, workers=workers, no_sandbox=no_sandbox) as hall:
        version = submit_bot(
            hall, bundle.path, bundle.path.name, name, contest=clean_argument(contest)
        )
        if is_server and not contest:
            _say_where_it_is_not_entered(hall)
        if version.state != bots_pb2.VERSION_STATE_CHECKING:
            notice(f"These are the files of {version.reference}, so no new version was made.")
        elif not no_wait:
            notice(f"Uploaded {version.reference}. Waiting for its check.")
            version = _checked(hall, version, patience, is_server)
        elif version.lacking:
            notice(f"No worker can check it now. {waits_for_text(version.lacking)}")
        elif is_server and not list_workers(hall):
            notice("The hall has no worker now. The check waits for one.")
    if as_json:
        print_json(version_json(version))
    if version.state == bots_pb2.VERSION_STATE_DELETED:
        raise CheckFailed(f"{version.reference} was deleted while it waited for its check.")
    if version.check_output.startswith(HALL_COULD_NOT_CHECK):
        raise Unreachable(f"{version.reference}: {version.check_output} Then submit it again.")
    if not as_json:
        say(version.check_output or _still_waiting(version))
    if version.state == bots_pb2.VERSION_STATE_FAILED:
        raise Exit(CheckFailed.exit_status)


def _say_where_it_is_not_entered(hall: HallClient) -> None:
    user = get_caller(hall)
    for name in contests_open_to(hall, user):
        notice(
            f"This is not your team's bot in {name}. For that, add --contest {shlex.quote(name)}."
        )


def _checked(
    hall: HallClient, version: bots_pb2.BotVersion, timeout_s: int, is_server: bool
) -> bots_pb2.BotVersion:
    told, checkable_at = "", time.monotonic()
    while version.state == bots_pb2.VERSION_STATE_CHECKING:
        if version.lacking:
            why = waits_for_text(version.lacking, is_local=not is_server)
            if time.monotonic() - checkable_at >= (timeout_s if is_server else LOCAL_UNMET_S):
                raise Unreachable(f"no worker can check it. {why} {_still_waiting(version)}")
            news = f"No worker can check it now. {why} Waiting up to {timeout_s} s."
        elif list_workers(hall):
            news, checkable_at = told, time.monotonic()
        elif time.monotonic() - checkable_at >= timeout_s:
            raise Unreachable(f"the hall has no worker. {_still_waiting(version)}")
        else:
            news = f"The hall has no worker now. Waiting up to {timeout_s} s for one."
        # A local hall's worker is still starting, which needs no notice.
        if is_server and news != told:
            notice(told := news)
        time.sleep(_POLL_S)
        [version] = versions_of(hall, version.reference)
    return version


def _still_waiting(version: bots_pb2.BotVersion) -> str:
    return (
        f"{version.reference} is stored, and waits for its check. "
        f"See how it went: turnhall bot list {shlex.quote(version.reference)}"
    )
