"""FileService, and each author's quota."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from turnhall.client.channel import CHUNK_BYTES
from turnhall.limits import MB, limit
from turnhall.v1 import files_pb2 as pb
from turnhall_services.hall.rulesets import FILE_HASH
from turnhall_services.hall.versions import find_version
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.denials import NotAllowed, NotFound, OverLimit
from turnhall_services.rpc.uploads import received
from turnhall_services.store import Store
from turnhall_services.store.documents import Role
from turnhall_services.store.files import Shelf


def check_quota(store: Store, caller: Caller, size: int, versions: int = 0) -> None:
    if caller.is_staff:
        return
    used = store.bots.usage(caller.name)
    if used.stored_bytes + size > limit("author_storage_mb") * MB:
        raise OverLimit(
            f"an author may store {limit('author_storage_mb')} MB, and this is past it."
        )
    if used.versions + versions > limit("author_versions"):
        raise OverLimit(f"an author may have {limit('author_versions')} versions of bots in all.")


class FileService:
    def __init__(self, store: Store) -> None:
        self._store = store

    def has_file(self, request: pb.HasFileRequest, _: Caller) -> pb.HasFileResponse:
        is_hash = bool(FILE_HASH.fullmatch(request.hash))
        return pb.HasFileResponse(
            stored=is_hash and self._store.files.exists(Shelf.RULESETS, request.hash)
        )

    async def upload_file(
        self, requests: AsyncIterator[pb.UploadFileRequest], caller: Caller
    ) -> pb.UploadFileResponse:
        async with received(requests, "word_list_mb") as (_, path):
            return pb.UploadFileResponse(hash=await asyncio.to_thread(self._keep, path, caller))

    def _keep(self, path: Path, caller: Caller) -> str:
        with path.open("rb") as file:
            file_hash = hashlib.file_digest(file, "sha256").hexdigest()
        if not self._store.files.exists(Shelf.RULESETS, file_hash):
            check_quota(self._store, caller, path.stat().st_size)
            self._store.files.write(Shelf.RULESETS, file_hash, path)
            self._store.bots.charge(caller.name, path.stat().st_size)
        return file_hash

    def download_file(
        self, request: pb.DownloadFileRequest, caller: Caller
    ) -> Iterator[pb.DownloadFileResponse]:
        shelf, name = Shelf.RULESETS, request.hash
        if request.bot:
            version = find_version(self._store, request.bot)
            if caller.role is not Role.WORKER and not caller.may_see_source_of(version.owner):
                raise NotAllowed("only its owner and the organizers see a bot's source.")
            shelf, name = Shelf.BUNDLES, "" if version.remote else version.content_hash
        if not (FILE_HASH.fullmatch(name) and self._store.files.exists(shelf, name)):
            raise NotFound("stored file for", request.bot or request.hash)
        with self._store.files.open(shelf, name) as file:
            while chunk := file.read(CHUNK_BYTES):
                yield pb.DownloadFileResponse(chunk=chunk)
