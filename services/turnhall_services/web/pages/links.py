"""Builds the addresses of pages."""

from urllib.parse import quote, urlencode

from turnhall.bots.params import with_settings
from turnhall.games.registry import game_named, is_available
from turnhall.v1 import bots_pb2, leaderboards_pb2, tournaments_pb2
from turnhall_services.web.games import rules_text
from turnhall_services.web.lookups import unversioned


def _has_odd_segment(name: str) -> bool:
    """Browsers and proxies tidy these out of a path, however they are spelled."""
    return any(segment in ("", ".", "..") for segment in name.split("/"))


def bot_link(reference: str, page: str = "bots", **query: object) -> str:
    name = unversioned(reference)
    return link(f"/{page}/" + quote(name, safe="" if _has_odd_segment(name) else "/:"), **query)


def rival_link(
    reference: str, results: leaderboards_pb2.BotResults, met: leaderboards_pb2.RivalResults
) -> str:
    """To the very games that the row counts."""
    rival = with_settings(met.rival.bot, met.rival.params)
    version = met.version if len(results.versions) > 1 else None
    ruleset = results.leaderboard.ruleset.id
    return bot_link(
        reference, "bot-games", ruleset=ruleset, version=version, rival=rival, params=met.params
    )


def pairing_link(tournament_id: str, pairing: tournaments_pb2.Pairing) -> str:
    """The same two can meet again, so the entrants alone would not do."""
    entrants = [side.entrant for side in pairing.sides]
    return link(f"/tournaments/{tournament_id}/games", entrant=entrants, pairing=pairing.id)


def user_link(name: str) -> str:
    return "/users/" + quote(name, safe="")


def leaderboard_link(leaderboard: leaderboards_pb2.Leaderboard) -> str:
    key = leaderboard.ruleset.id if _has_odd_segment(leaderboard.key) else leaderboard.key
    return "/leaderboards/" + quote(key, safe="=:")


def rules_link(game: str) -> str:
    return f"/rules/{game}" if game and rules_text(game) else "/rules"


def play_link(bot: bots_pb2.BotVersion) -> str:
    """The form opens on a game that the bot plays."""
    rulesets = (game_named(game).rulesets[0] for game in bot.games if is_available(game))
    return link("/play", bot=bot.reference, game=next(rulesets, ""))


def link(path: str, /, **query: object) -> str:
    """Empty parameters are left out."""
    given = {name: value for name, value in query.items() if value not in ("", None, [])}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def contest_link(name: str) -> str:
    return "/contests/" + quote(name, safe="")
