"""A first bot for each game in each language.

A language's folder holds `frame.txt`, which reads JSON and speaks the protocol, and a strategy
for each game, `GAME.txt`, which takes the place of the frame's marker.
"""

from importlib.resources import files

import tomli_w

from turnhall.bots.manifest import DEFAULT_PLACEMENTS, MANIFEST_FILE
from turnhall.games.registry import built_in_rulesets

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


def starter_files(name: str, game: str, language: str) -> dict[str, str]:
    """The text of each file in a new bot's folder. `game` may name a built-in ruleset."""
    folder, parts = files(__name__) / language, ("frame", built_in_rulesets().get(game, game))
    frame, strategy = ((folder / f"{part}.txt").read_text("utf-8") for part in parts)
    source = SOURCE_FILES[language]
    manifest = _MANIFEST.format(
        name=tomli_w.dumps({"name": name}), game=game, source=source, placements=DEFAULT_PLACEMENTS
    )
    return {MANIFEST_FILE: manifest, source: frame.replace(_MARKER, strategy)}
