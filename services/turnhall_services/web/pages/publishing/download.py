"""A static site as a zip file, for whoever manages its tournaments."""

import tempfile
import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse

from turnhall.client import HallClient
from turnhall_services.web.pages.publishing.writer import FrontPage, write_site
from turnhall_services.web.visit import Visit

_CHUNK_BYTES = 256 * 1024
# A large site takes a core for a while, and this process has live pages to serve.
_ONE_AT_A_TIME = threading.Lock()


def tournament_site(visit: Visit) -> Response:
    visit.require_user("download a tournament's pages")
    tournament = visit.report.tournament
    if not visit.manages(tournament.contest):
        raise HTTPException(403, "only an organizer can download a tournament's pages.")
    return zipped_site(visit.hall, [tournament.id], tournament.id)


def zipped_site(
    hall: HallClient, tournament_ids: Sequence[str], name: str, front: FrontPage | None = None
) -> Response:
    """What `write_site` writes, as the download `NAME.zip`."""
    return zipped_folder(name, lambda folder: write_site(hall, tournament_ids, folder, front))


def zipped_folder(name: str, fill: Callable[[Path], object]) -> Response:
    # The response closes it, and it has no name on disk to be left behind.
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path(folder).rglob("*")):
                archive.write(path, path.relative_to(folder))
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}.zip",
    }
    return StreamingResponse(_chunks(file), 200, headers, "application/zip")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
