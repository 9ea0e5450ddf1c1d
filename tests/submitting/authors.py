"""A user of a test's hall, and bots for them to submit."""

import json
import secrets
from pathlib import Path

from tests.support.processes import wait_for
from turnhall.bots.bundle import pack
from turnhall.client.transfers import submit_bot
from turnhall.v1 import bots_pb2

MISBEHAVING = Path(__file__).parents[1] / "bots" / "misbehaving"
BEHAVES = "# turnhall: games = dots\n" + (MISBEHAVING / "behaves.py").read_text()
SMALL_BOARD = '{"size": "3x3"}'


class Author:
    """Has a name of their own, and runs commands in `folder`."""

    def __init__(self, hall, folder, role="author"):
        self.hall = hall
        self.folder = folder
        self.name = f"{role}-{secrets.token_hex(4)}"
        self.token = hall.add_user(self.name, role)
        self.client = hall.client(self.token)

    def cli(self, *arguments, **options):
        return self.hall.cli(*arguments, token=self.token, cwd=self.folder, **options)

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def write(self, name, content):
        """`content` is a file's text or bytes, or a folder's `{path: content}`."""
        path = self.folder / name
        if isinstance(content, dict):
            for inner, text in content.items():
                self.write(f"{name}/{inner}", text)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def upload(self, name, content, *, unchecked=False):
        """Over gRPC, with no wait for the check. Returns the version's reference."""
        bundle = pack(self.write(name, content))
        name = bundle.manifest.name
        return submit_bot(self.client, bundle.path, "bot.zip", name, unchecked=unchecked).reference

    def versions(self, bot):
        return self.client.bots.GetBot(bots_pb2.GetBotRequest(bot=bot)).versions

    def passed(self, reference):
        """Wait for the check, which must pass."""
        checking = bots_pb2.VERSION_STATE_CHECKING
        wait_for(lambda: self.versions(reference)[0].state != checking, reference, seconds=200)
        [version] = self.versions(reference)
        assert version.state == bots_pb2.VERSION_STATE_PASSED, version.check_output
        return version

    def logs(self, match):
        return self.client.bots.GetLogs(bots_pb2.GetLogsRequest(match_id=match)).logs
