"""What each installed game gives the site, from its own folder."""

import sys
from importlib import import_module

from turnhall.gamekit import Game
from turnhall.gamekit.web import Pages
from turnhall.games.registry import installed_games


def _pages_of(game: Game) -> Pages:
    package = sys.modules[type(game).__module__].__package__
    if not (package and (game.folder / "web/__init__.py").is_file()):
        return Pages()
    return getattr(import_module(f"{package}.web"), "PAGES", Pages())


GAMES = installed_games()
PAGES = {name: _pages_of(game) for name, game in GAMES.items()}
BLANK_BOARDS = {name: pages.blank_board for name, pages in PAGES.items() if pages.blank_board}
RULES_FILES = {
    name: path for name, game in GAMES.items() if (path := game.folder / "rules.md").is_file()
}
STATIC_FOLDERS = [game.folder / "web/static" for game in GAMES.values()]
