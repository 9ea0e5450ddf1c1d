"""Receives a file that comes in chunks."""

import contextlib
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Protocol, TypeVar

from turnhall.errors import InputError, Unreachable
from turnhall.runtime.limits import MB, limit
from turnhall_services.rpc.errors import OverLimit


class Chunk(Protocol):
    chunk: bytes


Request = TypeVar("Request", bound=Chunk)


@contextlib.asynccontextmanager
async def received(
    requests: AsyncIterator[Request], limit_name: str
) -> AsyncIterator[tuple[Request, Path]]:
    """Yield the first request and the file, alone in a folder that is removed afterwards."""
    first, size = None, 0
    with tempfile.TemporaryDirectory(prefix="turnhall-upload-") as folder:
        path = Path(folder, "upload")
        try:
            with path.open("wb") as file:
                async for request in requests:
                    first = first or request
                    size += len(request.chunk)
                    if size > limit(limit_name) * MB:
                        raise OverLimit(f"the upload is past the limit of {limit(limit_name)} MB.")
                    file.write(request.chunk)
        except OSError as error:
            raise Unreachable(f"the hall can't keep the upload: {error.strerror}.") from None
        if first is None:
            raise InputError("the upload is empty.")
        yield first, path
