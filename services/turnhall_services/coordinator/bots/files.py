"""FileService."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from turnhall.client.channel import CHUNK_BYTES
from turnhall.v1 import files_pb2 as pb
from turnhall.v1.files_pb2_grpc import FileServiceServicer
from turnhall_services.lookup.versions import find_version
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.errors import NotAllowed, NotFound
from turnhall_services.rpc.quota import keep_ruleset_file
from turnhall_services.rpc.uploads import received
from turnhall_services.store import Store
from turnhall_services.store.documents import Role, VersionState
from turnhall_services.store.files import Shelf
from turnhall_services.store.storage import FILE_HASH


class FileService(FileServiceServicer):
    def __init__(self, store: Store) -> None:
        self._store = store

    def HasFile(self, request: pb.HasFileRequest, _: object) -> pb.HasFileResponse:
        is_hash = bool(FILE_HASH.fullmatch(request.hash))
        return pb.HasFileResponse(
            stored=is_hash and self._store.storage.has(f"{Shelf.RULESETS}/{request.hash}")
        )

    async def UploadFile(
        self, requests: AsyncIterator[pb.UploadFileRequest], _: object
    ) -> pb.UploadFileResponse:
        async with received(requests, "word_list_mb") as (_, path):
            return pb.UploadFileResponse(
                hash=await asyncio.to_thread(self._keep, path, current_caller())
            )

    def _keep(self, path: Path, caller: Caller) -> str:
        with path.open("rb") as file:
            file_hash = hashlib.file_digest(file, "sha256").hexdigest()
        keep_ruleset_file(self._store, caller, file_hash, path)
        return file_hash

    def DownloadFile(
        self, request: pb.DownloadFileRequest, _: object
    ) -> Iterator[pb.DownloadFileResponse]:
        caller = current_caller()
        shelf, names = Shelf.RULESETS, [request.hash]
        if request.bot:
            is_worker = caller.role is Role.WORKER
            version = find_version(self._store, request.bot, None if is_worker else caller)
            if not is_worker and not caller.may_see_source_of(version.owner):
                raise NotAllowed("only its owner and the organizers see a bot's source.")
            has_files = not version.remote and version.state is not VersionState.DELETED
            shelf = Shelf.BUNDLES
            names = self._store.storage.pieces(version.content_hash) if has_files else [""]
        missing = NotFound("stored file for", request.bot or request.hash)
        for name in names:
            if not FILE_HASH.fullmatch(name):
                raise missing
            try:
                for chunk in self._store.files.pieces(shelf, name, CHUNK_BYTES):
                    yield pb.DownloadFileResponse(chunk=chunk)
            except FileNotFoundError:
                raise missing from None
