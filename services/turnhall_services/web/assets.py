"""Serves scripts and styles under an address that changes when they do, so browsers keep them."""

import hashlib
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from turnhall_services.web.games import STATIC_FOLDERS
from turnhall_services.web.languages.catalog import CATALOGS
from turnhall_services.web.languages.for_scripts import catalog_module

_FOLDER = Path(__file__).with_name("static")


def _files_in(*folders: Path) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]


_SOURCES = [*_files_in(_FOLDER, *STATIC_FOLDERS), *CATALOGS.values()]
_HASH = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES))
STATIC_PATH = f"/static/{_HASH.hexdigest()[:12]}"
GAME_FILES = [path.name for path in _files_in(*STATIC_FOLDERS)]


def static_paths() -> dict[str, Path]:
    """Each file, by its address under `STATIC_PATH`."""
    folders = [("", _FOLDER), *(("games/", folder) for folder in STATIC_FOLDERS)]
    return {
        prefix + path.relative_to(folder).as_posix(): path
        for prefix, folder in folders
        for path in _files_in(folder)
    }


def _catalog(request: Request) -> Response:
    if (code := request.path_params["code"]) not in CATALOGS:
        raise HTTPException(404)
    return Response(catalog_module(code), media_type="text/javascript")


def static_files() -> Mount:
    """Any hash in the address is answered, for a page that was opened before an upgrade."""
    of_games = StaticFiles()
    of_games.all_directories = [*STATIC_FOLDERS]
    routes = [
        Route("/languages/{code}.js", _catalog),
        Mount("/games", of_games),
        Mount("", StaticFiles(directory=_FOLDER)),
    ]
    # Only these are compressed: a page's size could give away the form token inside it.
    return Mount("/static/{hash}", routes=routes, middleware=[Middleware(GZipMiddleware)])
