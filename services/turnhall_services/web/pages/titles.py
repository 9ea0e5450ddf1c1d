"""What the hall, its games, their rulesets and a contest's tournaments are called on a page."""

import os
import re
from functools import cache

from turnhall.contests.names import contest_of
from turnhall.files.names import clean_name
from turnhall.games.registry import game_named, game_of
from turnhall.v1.records_pb2 import MatchSummary
from turnhall.v1.referee_pb2 import Match
from turnhall.v1.tournaments_pb2 import Tournament
from turnhall_services.web.games import GAMES, pages_of
from turnhall_services.web.languages import _, translated

# As `games.rulesets` names a variant: options with their values, or else with a mark of its id.
_VARIANT = re.compile(r"\w+=.+|.+ \([0-9a-f]{6}\)")
_BETWEEN_OPTIONS = re.compile(r" (?=\w+=)")


@cache
def hall_name() -> str:
    given = os.environ.get("TURNHALL_HALL_NAME", "").strip()
    return clean_name(given, "TURNHALL_HALL_NAME") if given else "Turnhall"


def titled(name: str) -> str:
    """A game's or a ruleset's title, from its name. One that an organizer named keeps that name."""
    base, _, changes = name.partition(" ")
    if (game_name := game_of(base)) is None:
        return translated(GAMES[name].title) if name in GAMES else name
    if changes and not _VARIANT.fullmatch(changes):
        return name
    game, pages = game_named(game_name), pages_of(game_name)
    default = game.title if base == game.rulesets[0] else base
    parts = [translated(pages.rulesets[base][0] if base in pages.rulesets else default)]
    for change in _BETWEEN_OPTIONS.split(changes) if changes else ():
        key, equals, value = change.partition("=")
        title = pages.option_titles.get(change) or (equals and pages.option_titles.get(key))
        parts.append(translated(title.replace("{value}", value)) if title else change)
    return ", ".join(parts)


def tournament_title(tournament: Tournament) -> str:
    return _in_contest(tournament.settings.name, tournament.contest)


def tournament_title_of(match: Match | MatchSummary) -> str:
    """A match doesn't name its contest, but a team's bot does."""
    contests = filter(None, (contest_of(player.owner) for player in match.players))
    return _in_contest(match.tournament_name, next(contests, ""))


def _in_contest(name: str, contest: str) -> str:
    """Only the names that a contest gave are translated."""
    first, _space, purpose = name.rpartition(" ")
    if not contest or first != contest:
        return name
    titles = {
        "practice": _("{contest} practice", contest=contest),
        "baselines": _("{contest} baselines", contest=contest),
        "marks": _("{contest} marks", contest=contest),
        "final": _("{contest} final", contest=contest),
    }
    return titles.get(purpose, name)
