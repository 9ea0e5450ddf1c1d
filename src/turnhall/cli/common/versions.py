"""What the commands about submitted bots share: naming one, and showing a version."""

from collections.abc import Sequence

from turnhall.cli.common.options import clean_argument
from turnhall.client import HallClient
from turnhall.client.calls import get_caller
from turnhall.client.labels import version_state
from turnhall.gamekit import Json
from turnhall.house import HOUSE_PREFIX
from turnhall.v1 import bots_pb2


def full_reference(client: HallClient, bot: str) -> str:
    """With no owner, a name is one of the caller's own bots."""
    bot = clean_argument(bot).removeprefix("./").rstrip("/")
    if "/" in bot.partition("=")[0] or bot.lower().startswith(HOUSE_PREFIX):
        return bot
    return f"{get_caller(client).name}/{bot}"


def versions_of(client: HallClient, reference: str) -> list[bots_pb2.BotVersion]:
    """Newest first."""
    return list(client.bots.GetBot(bots_pb2.GetBotRequest(bot=reference)).versions)


def newest_kept(versions: Sequence[bots_pb2.BotVersion]) -> bots_pb2.BotVersion:
    """Of `versions_of`. It is a deleted one only if all are."""
    return next((v for v in versions if v.state != bots_pb2.VERSION_STATE_DELETED), versions[0])


def version_json(version: bots_pb2.BotVersion) -> Json:
    return {
        "reference": version.reference,
        "owner": version.owner,
        "name": version.name,
        "version": version.version,
        "state": version_state(version),
        "games": list(version.games),
        "failed_games": list(version.failed_games),
        "language": version.language,
        "remote": version.remote,
        "private": version.private,
        "created": version.create_time.ToJsonString(),
        "uploader": version.uploader,
        "hash": version.bundle_hash,
        "check_output": version.check_output,
    }
