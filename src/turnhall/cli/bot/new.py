"""`turnhall bot new`: start a bot from a working one."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.bots.manifest import NOT_IN_BOT_NAMES
from turnhall.bots.starters import SOURCE_FILES, starter_files
from turnhall.cli.common.folders import create_folder
from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import print_json
from turnhall.errors import InputError, suggestion
from turnhall.files.document import shown
from turnhall.files.names import clean_name, printable
from turnhall.games.registry import built_in_rulesets, game_of, ruleset_named
from turnhall.games.rulesets import load_ruleset

_OTHER_SPELLINGS = {
    "py": "python",
    "js": "javascript",
    "node": "javascript",
    "c++": "cpp",
    "rs": "rust",
}


def bot_new(
    name: Annotated[str, Argument(metavar="NAME", help="The bot's name, and its new folder.")],
    game: Annotated[
        str, Option("--game", metavar="GAME", help=f"{', '.join(built_in_rulesets())}, or a file.")
    ] = "dots",
    language: Annotated[
        str, Option("--language", metavar="LANGUAGE", help=f"{', '.join(SOURCE_FILES)}.")
    ] = "python",
    as_json: JsonFlag = False,
) -> None:
    """Make a folder with a working, commented bot in it."""
    language = _language(language)
    game, ruleset = _game_and_ruleset(game)
    bot_name = clean_name(Path(name).name, "a bot's name", forbidden=NOT_IN_BOT_NAMES)
    folder = Path(name).with_name(bot_name)
    files = starter_files(bot_name, ruleset if game_of(ruleset) else game, language)
    create_folder(folder, files)
    if as_json:
        made = {"name": bot_name, "game": game, "language": language, "folder": str(folder)}
        print_json(made | {"files": [str(folder / file_name) for file_name in files]})
        return
    # With ./ in front, no name can be taken for an option, `human` or a submitted bot.
    bot = shlex.quote(os.path.join(".", folder))
    # bot.toml can't name a ruleset file, so a plain check would use other rules.
    rules = "" if game_of(ruleset) else f" --game {shlex.quote(ruleset)}"
    print(
        printable(
            f"Made {bot_name}. Its code is in {folder / SOURCE_FILES[language]}. Next:\n"
            f"  turnhall bot check {bot}{rules}\n"
            f"  turnhall play {shlex.quote(ruleset)} {bot} house:greedy\n"
            f"  turnhall bot submit {bot}"
        )
    )


def _language(given: str) -> str:
    language = _OTHER_SPELLINGS.get(given.strip().lower(), given.strip().lower())
    if language not in SOURCE_FILES:
        raise InputError(
            f"there is no starter in {shown(given)}.{suggestion(given[:60], SOURCE_FILES)} "
            f"The languages are: {', '.join(SOURCE_FILES)}."
        )
    return language


def _game_and_ruleset(given: str) -> tuple[str, str]:
    """A built-in ruleset is not loaded, since its lexicon takes time and isn't needed yet."""
    if ruleset := ruleset_named(given.strip().lower()):
        return game_of(ruleset) or ruleset, ruleset
    return load_ruleset(given, {}, Path()).game, given
