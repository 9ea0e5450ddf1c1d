"""Builds the addresses of pages."""

from urllib.parse import quote, urlencode

from turnhall.games.registry import default_rulesets
from turnhall.v1 import bots_pb2, leaderboards_pb2
from turnhall_services.web.games import RULES_FILES
from turnhall_services.web.lookups import unversioned


def _has_odd_segment(name: str) -> bool:
    """Browsers and proxies tidy these out of a path, however they are spelled."""
    return any(segment in ("", ".", "..") for segment in name.split("/"))


def bot_link(reference: str, page: str = "bots") -> str:
    name = unversioned(reference)
    return f"/{page}/" + quote(name, safe="" if _has_odd_segment(name) else "/:")


def user_link(name: str) -> str:
    return "/users/" + quote(name, safe="")


def leaderboard_link(leaderboard: leaderboards_pb2.Leaderboard) -> str:
    key = leaderboard.ruleset.id if _has_odd_segment(leaderboard.key) else leaderboard.key
    return "/leaderboards/" + quote(key, safe="=")


def rules_link(game: str) -> str:
    return f"/rules/{game}" if game in RULES_FILES else "/rules"


def play_link(bot: bots_pb2.BotVersion) -> str:
    """The form opens on a game that the bot plays."""
    rulesets = (ruleset for game, ruleset in default_rulesets().items() if game in bot.games)
    return link("/play", bot=bot.reference, game=next(rulesets, ""))


def link(path: str, /, **query: object) -> str:
    """Empty parameters are left out."""
    given = {name: value for name, value in query.items() if value not in ("", None)}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def contest_link(name: str) -> str:
    return "/contests/" + quote(name, safe="")
