"""Sends and fetches files: bots' bundles, and the word lists that rulesets name."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from turnhall.client.channel import CHUNK_BYTES, UPLOAD_DEADLINE_S
from turnhall.client.errors import HallFault
from turnhall.client.hall import HallClient
from turnhall.client.protos import ruleset_from_message, ruleset_message
from turnhall.gamekit import Ruleset
from turnhall.runtime.folders import cache_folder
from turnhall.v1 import bots_pb2, files_pb2, records_pb2


def chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def fetch_file(client: HallClient, file_hash: str, *, bot: str = "") -> Path:
    """Return a cached copy of a ruleset's file or, with `bot`, of that version's bundle."""
    if not re.fullmatch("[0-9a-f]{64}", file_hash):
        raise HallFault(f"the hall named a file {file_hash!r}, which is no hash.")
    path = cache_folder() / "fetched" / file_hash
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        download_file(client, file_hash, Path(scratch, file_hash), bot=bot)
        os.replace(Path(scratch, file_hash), path)
    return path


def download_file(client: HallClient, file_hash: str, path: Path, *, bot: str = "") -> None:
    request, digest = files_pb2.DownloadFileRequest(hash=file_hash, bot=bot), hashlib.sha256()
    with path.open("wb") as file:
        for reply in client.files.DownloadFile(request, timeout=UPLOAD_DEADLINE_S):
            digest.update(reply.chunk)
            file.write(reply.chunk)
    if digest.hexdigest() != file_hash:
        raise HallFault(f"the hall's copy of the file {file_hash} is damaged.")


def send_ruleset(client: HallClient, ruleset: Ruleset) -> records_pb2.Ruleset:
    """Upload the files that the hall lacks, and return the ruleset as a request names it."""
    for file_hash, path in ruleset.files().items():
        if not client.files.HasFile(files_pb2.HasFileRequest(hash=file_hash)).stored:
            client.files.UploadFile(files_pb2.UploadFileRequest(chunk=c) for c in chunks(path))
    return ruleset_message(ruleset)


def fetch_ruleset(client: HallClient, message: records_pb2.Ruleset) -> Ruleset:
    return ruleset_from_message(message, lambda file_hash: fetch_file(client, file_hash))


def submit_bot(
    client: HallClient,
    upload: Path,
    file_name: str,
    name: str = "",
    *,
    unchecked: bool = False,
    contest: str = "",
) -> bots_pb2.BotVersion:
    """Upload a source file or an archive, and return its version without waiting for the check."""

    def requests() -> Iterator[bots_pb2.SubmitBotRequest]:
        yield bots_pb2.SubmitBotRequest(
            file_name=file_name, name=name, unchecked=unchecked, contest=contest
        )
        for chunk in chunks(upload):
            yield bots_pb2.SubmitBotRequest(chunk=chunk)

    return client.bots.SubmitBot(requests()).version
