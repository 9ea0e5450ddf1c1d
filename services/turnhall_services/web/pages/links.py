"""The addresses of things whose names may hold any character."""

from urllib.parse import quote, urlencode

from turnhall.v1 import leaderboards_pb2
from turnhall_services.web.lookups import unversioned


def _has_odd_segment(name: str) -> bool:
    """Browsers and proxies tidy these out of a path, however they are spelled."""
    return any(segment in ("", ".", "..") for segment in name.split("/"))


def bot_link(reference: str, page: str = "bots") -> str:
    name = unversioned(reference)
    return f"/{page}/" + quote(name, safe="" if _has_odd_segment(name) else "/:")


def leaderboard_link(leaderboard: leaderboards_pb2.Leaderboard) -> str:
    key = leaderboard.ruleset.id if _has_odd_segment(leaderboard.key) else leaderboard.key
    return "/leaderboards/" + quote(key, safe="=")


def link(path: str, /, **query: object) -> str:
    """Empty parameters are left out."""
    given = {name: value for name, value in query.items() if value not in ("", None)}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path
