"""A first bot for each game in each language.

`LANGUAGE.txt` here is a frame, which reads JSON and speaks the protocol. A game's own
`starters/LANGUAGE.txt` is a strategy, which takes the place of the frame's marker.
"""

from importlib.resources import files

import tomli_w

from turnhall.bots.manifest import DEFAULT_PLACEMENTS, MANIFEST_FILE
from turnhall.errors import InputError
from turnhall.games.registry import built_in_rulesets, game_named

SOURCE_FILES = {
    "python": "bot.py",
    "javascript": "bot.js",
    "cpp": "bot.cpp",
    "rust": "bot.rs",
    "java": "Bot.java",
}

_MARKER = "@STRATEGY@\n"
_MANIFEST = """\
{name}games = ["{game}"]

# The main source file, which Turnhall builds and starts. Or give your own commands:
#   build = "make"
#   run = "./bot --depth 4"
run = "{source}"

# In a game that lists the best moves in each turn: how many. 0 if the bot finds its own.
# placements = {placements}
"""


def starter_languages(game: str) -> list[str]:
    folder = game_named(game).folder / "starters"
    return [language for language in SOURCE_FILES if (folder / f"{language}.txt").is_file()]


def starter_files(name: str, game: str, language: str) -> dict[str, str]:
    """The text of each file in a new bot's folder. `game` may name a built-in ruleset."""
    descriptor = game_named(built_in_rulesets().get(game, game))
    path = descriptor.folder / "starters" / f"{language}.txt"
    if not path.is_file():
        raise InputError(f"{descriptor.title} has no starter in {language}.")
    frame, strategy = (files(__name__) / path.name).read_text("utf-8"), path.read_text("utf-8")
    source = SOURCE_FILES[language]
    manifest = _MANIFEST.format(
        name=tomli_w.dumps({"name": name}), game=game, source=source, placements=DEFAULT_PLACEMENTS
    )
    return {MANIFEST_FILE: manifest, source: frame.replace(_MARKER, strategy)}
