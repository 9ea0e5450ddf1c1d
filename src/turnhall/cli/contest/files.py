"""`turnhall contest create` and `edit`: from a contest's file to the hall."""

import secrets
import time

from turnhall.bots.params import with_settings
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, TomlFileArgument
from turnhall.cli.common.output import notice
from turnhall.cli.common.tournaments.packing import Bundles, pack_bots
from turnhall.cli.common.tournaments.steps import upload
from turnhall.cli.contest.views import ContestArgument, fetch_contest, print_contest
from turnhall.client import HallClient, Refused
from turnhall.client.calls import list_workers
from turnhall.client.contest_protos import contest_settings_message
from turnhall.client.transfers import send_ruleset
from turnhall.contests.file import ContestFile, placed, read_contest_file
from turnhall.contests.names import handle_of
from turnhall.errors import TurnhallError, Unreachable
from turnhall.house import HOUSE_PREFIX
from turnhall.v1 import bots_pb2
from turnhall.v1 import contests_pb2 as pb

_POLL_S = 0.2
_WORKER_TIMEOUT_S = 60


def create(
    path: TomlFileArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a contest from its file. A baseline of your own is checked before it opens."""
    file = read_contest_file(path)
    bundles = pack_bots(file)
    with open_hall(server, data, plays=_has_own_baselines(file)) as client:
        try:
            request = pb.CreateContestRequest(
                request_id=secrets.token_hex(16), settings=_upload_settings(client, file, bundles)
            )
            contest = client.contests.CreateContest(request).contest
        except Refused as refusal:
            raise _placed_refusal(file, refusal) from None
        print_contest(_with_baselines_checked(client, file, contest), as_json=as_json)


def edit(
    contest: ContestArgument,
    path: TomlFileArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Apply an edited contest file. A setting that can no longer change is refused."""
    file = read_contest_file(path)
    bundles = pack_bots(file)
    with open_hall(server, data, plays=_has_own_baselines(file)) as client:
        name = fetch_contest(client, contest).settings.name
        if "name" not in file.document.data:
            file.settings.name = name
        try:
            request = pb.EditContestRequest(
                contest=name, settings=_upload_settings(client, file, bundles)
            )
            reply = client.contests.EditContest(request)
        except Refused as refusal:
            raise _placed_refusal(file, refusal) from None
        edited = _with_baselines_checked(client, file, reply.contest)
    changed = f"Changed {', '.join(reply.changed)}" if reply.changed else "Nothing has changed"
    print_contest(edited, as_json=as_json, headline=f"{changed} in {name}.")


def _has_own_baselines(file: ContestFile) -> bool:
    return any(not bot.reference.startswith(HOUSE_PREFIX) for bot in file.bots)


def _upload_settings(client: HallClient, file: ContestFile, bundles: Bundles) -> pb.ContestSettings:
    message = contest_settings_message(file.settings, send_ruleset(client, file.ruleset))
    for bot, baseline in zip(file.bots, message.baselines, strict=True):
        if bot.path:
            uploaded = upload(client, bundles[bot.path], bot.own_name or bot.name)
            baseline.bot = with_settings(uploaded, bot.settings)
    return message


def _placed_refusal(file: ContestFile, refusal: Refused) -> TurnhallError:
    if not refusal.field:
        return refusal
    bots = {f"baselines.{index}": bot.key for index, bot in enumerate(file.bots)}
    return placed(file.document, bots.get(refusal.field, refusal.field), str(refusal))


def _with_baselines_checked(
    client: HallClient, file: ContestFile, contest: pb.Contest
) -> pb.Contest:
    if contest.unready_baselines:
        notice("Waiting for the baselines' checks.")
    worker_seen_at = time.monotonic()
    while contest.unready_baselines or contest.state == pb.CONTEST_STATE_PREPARING:
        for version in contest.unready_baselines:
            if version.state != bots_pb2.VERSION_STATE_CHECKING:
                raise _failure(file, contest, version)
        if list_workers(client):
            worker_seen_at = time.monotonic()
        elif time.monotonic() - worker_seen_at > _WORKER_TIMEOUT_S:
            raise Unreachable(
                f"the hall has no worker. {contest.settings.name} is stored, and its baselines "
                "are checked once there is one."
            )
        time.sleep(_POLL_S)
        contest = fetch_contest(client, contest.settings.name)
    return contest


def _failure(file: ContestFile, contest: pb.Contest, version: bots_pb2.BotVersion) -> TurnhallError:
    names = [handle_of(baseline.name) for baseline in contest.settings.baselines]
    is_new = contest.state == pb.CONTEST_STATE_PREPARING
    outcome = "the contest has not opened" if is_new else "no team is measured against baselines"
    return file.document.error(
        file.bots[names.index(version.name)].key if len(names) == len(file.bots) else "baselines",
        f"the baseline {version.name} can't play, so {outcome}. Mend it, and give the same "
        f"command again.\n{version.check_output}",
    )
