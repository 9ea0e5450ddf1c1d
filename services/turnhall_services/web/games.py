"""What each installed game gives the site."""

import logging
from functools import cache

from turnhall.gamekit.web import Pages
from turnhall.games.registry import game_named, installed_families, installed_games, is_available

log = logging.getLogger(__name__)


@cache
def pages_of(game: str) -> Pages:
    """A game's failure must not take the site down."""
    try:
        return game_named(game).pages()
    except Exception:
        log.exception("the game %s has failed to give its pages", game)
        return Pages()


def rules_text(game: str) -> str:
    """Markdown. Empty for a game that has none, or isn't there."""
    return _rules_text(game) if is_available(game) else ""


@cache
def _rules_text(game: str) -> str:
    try:
        return game_named(game).rules_text()
    except Exception:
        log.exception("the game %s has failed to give its rules", game)
        return ""


GAMES = installed_games()
FAMILIES = installed_families()
PAGES = {name: pages_of(name) for name in GAMES}
BLANK_BOARDS = {name: pages.blank_board for name, pages in PAGES.items() if pages.blank_board}
STATIC_FOLDERS = [game.folder / "web/static" for game in GAMES.values()]
