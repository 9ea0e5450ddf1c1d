"""A static site as a zip file, for whoever manages its tournaments."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall_services.web.downloads import Chunks
from turnhall_services.web.pages.publishing.writer import FrontPage, write_site
from turnhall_services.web.visit import Visit

_CHUNK_BYTES = 64 * 1024


def tournament_site(visit: Visit) -> Response:
    visit.require_user("download a tournament's pages")
    tournament = visit.report.tournament
    if not visit.manages(tournament.contest):
        raise HTTPException(403, "only an organizer can download a tournament's pages.")
    return zipped_site(visit, [tournament.id], f"{tournament.settings.name}-site")


def zipped_site(
    visit: Visit, tournament_ids: Sequence[str], name: str, front: FrontPage | None = None
) -> Response:
    """What `write_site` writes, as the download `NAME.zip`. The caller checks who may have it."""
    return zipped_folder(visit, name, partial(write_site, visit.hall, tournament_ids, front=front))


def zipped_folder(visit: Visit, name: str, fill: Callable[[Path], object]) -> Response:
    """What `fill` writes into an empty folder, as the download `NAME.zip`."""

    def chunks() -> Chunks:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "files")
            folder.mkdir()
            fill(folder)
            with open(shutil.make_archive(str(folder), "zip", folder), "rb") as file:
                while chunk := file.read(_CHUNK_BYTES):
                    yield chunk

    return visit.download(f"{name}.zip", "application/zip", chunks())
