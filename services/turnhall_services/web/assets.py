"""Serves scripts and styles under an address that changes when they do, so browsers keep them."""

import hashlib
from pathlib import Path

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

_FOLDER = Path(__file__).with_name("static")


def _edition() -> str:
    files = sorted(path for path in _FOLDER.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


STATIC_PATH = f"/static/{_edition()}"


def static_files() -> Mount:
    """Any edition is answered, for a page that was opened before an upgrade."""
    # Only these are compressed: a page's size could give away the form token inside it.
    compressed = [Middleware(GZipMiddleware)]
    return Mount("/static/{edition}", StaticFiles(directory=_FOLDER), middleware=compressed)
