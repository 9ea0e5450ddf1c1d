"""Fetches each team's bot into a folder of its own, as similarity checkers expect."""

import tempfile
from pathlib import Path

from turnhall.bots.bundle import unpack
from turnhall.client.hall import HallClient
from turnhall.client.transfers import download_file
from turnhall.contests.names import handle_of
from turnhall.errors import InputError
from turnhall.v1 import bots_pb2, contests_pb2


def fetch_sources(client: HallClient, contest: contests_pb2.Contest, into: Path) -> dict[str, Path]:
    """Return each folder by its team's name. A team with no bot, or a remote one, has none."""
    folders = {}
    for team in contest.teams:
        if not team.handle:
            raise InputError(f"only the managers of {contest.settings.name} fetch its sources.")
    for team in filter(lambda team: team.bot, contest.teams):
        [version] = client.bots.GetBot(bots_pb2.GetBotRequest(bot=team.bot)).versions
        if version.bundle_hash:
            # The name comes from the hall, and must not lead outside the folder.
            folders[team.name] = into / handle_of(team.handle)
            with tempfile.TemporaryDirectory() as scratch:
                download_file(client, version.bundle_hash, Path(scratch, "bot.zip"), bot=team.bot)
                unpack(Path(scratch, "bot.zip"), folders[team.name])
    return folders
