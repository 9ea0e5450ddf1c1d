"""A first bot for each game in each language.

`LANGUAGE.txt` here is a frame, which reads JSON and speaks the protocol. A game's own
`starters/LANGUAGE.txt` is a strategy, which takes the place of the frame's marker, and
`starters/params.txt` declares the parameters that it reads. A game with none gets `any_game/`.
"""

from importlib.resources import files

import tomli_w

from turnhall.bots.manifest import DEFAULT_PLACEMENTS, MANIFEST_FILE
from turnhall.games.registry import descriptor_of

SOURCE_FILES = {
    "python": "bot.py",
    "javascript": "bot.js",
    "c": "bot.c",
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

# The bot gets these at the start of each game. Try another value with ./BOT,NAME=VALUE, and let
# `turnhall tune` look for the best of those that have a min and a max.
[params]
{params}
"""
_ANY_GAME_PARAMS = """\
# Write to the log at each turn.
verbose = false
"""


def starter_files(name: str, game: str, language: str) -> dict[str, str]:
    """The text of each file in a new bot's folder. `game` may name a built-in ruleset."""
    descriptor, file = descriptor_of(game), f"{language}.txt"
    own = descriptor.folder / "starters" / file
    strategy = (own if own.is_file() else files(__name__) / "any_game" / file).read_text("utf-8")
    strategy = strategy.replace("@GAME@", descriptor.name)
    frame = (files(__name__) / file).read_text("utf-8")
    own_params = own.with_name("params.txt")
    params = _ANY_GAME_PARAMS
    if own.is_file():
        params = own_params.read_text("utf-8") if own_params.is_file() else "# depth = 3"
    source = SOURCE_FILES[language]
    manifest = _MANIFEST.format(
        name=tomli_w.dumps({"name": name}),
        game=game,
        source=source,
        placements=DEFAULT_PLACEMENTS,
        params=params.rstrip(),
    )
    return {MANIFEST_FILE: manifest, source: frame.replace(_MARKER, strategy)}
