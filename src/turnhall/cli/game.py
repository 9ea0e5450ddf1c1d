"""`turnhall game new` and `turnhall game check`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from msgspec import to_builtins
from typer import Argument, Exit, Option

from turnhall.authoring.contract import DEFAULT_GAMES, check_game
from turnhall.authoring.package import package_files
from turnhall.cli.common.folders import create_folder
from turnhall.cli.common.options import GameArgument, JsonFlag, RuleOptions
from turnhall.cli.common.output import print_json, say
from turnhall.errors import CheckFailed, InputError, OptionError
from turnhall.games.rulesets import parse_rule_options


def game_new(
    name: Annotated[str, Argument(metavar="NAME", help="The game's name, and its new folder.")],
    as_json: JsonFlag = False,
) -> None:
    """Make a package with a small working game in it, and a test."""
    folder = Path(name)
    files = package_files(folder.name)
    create_folder(folder, files)
    paths = [str(folder / file) for file in files]
    if as_json:
        print_json({"name": folder.name, "folder": str(folder), "files": paths})
        return
    say(
        f"Made {folder.name}. Its code is in {paths[0]}. Next, where Turnhall is installed:\n"
        f"  {_install_command(folder)}\n"
        f"  turnhall game check {folder.name}\n"
        f"  turnhall play {folder.name} human house:greedy"
    )


def game_check(
    game: GameArgument,
    rule: RuleOptions = None,
    games: Annotated[
        int,
        Option(
            "--games",
            metavar="N",
            min=1,
            max=100_000,
            help="How many to play; fewer if they are long.",
        ),
    ] = DEFAULT_GAMES,
    as_json: JsonFlag = False,
) -> None:
    """Play random games to look for mistakes in a game's code. Exits with 1 if it finds one."""
    try:
        report = check_game(game, parse_rule_options(rule), games)
    except OptionError as error:
        if error.key == "game" and os.path.isfile(Path(game, "pyproject.toml")):
            raise InputError(
                f"{game} is a package's folder. Install it with `{_install_command(Path(game))}`, "
                "then give the game's name, as `turnhall games` lists it."
            ) from None
        raise
    if as_json:
        print_json({"passed": report.passed, **to_builtins(report), "text": report.text})
    else:
        say(report.text)
    if not report.passed:
        raise Exit(CheckFailed.exit_status)


def _install_command(folder: Path) -> str:
    # Without ./ in front, pip would look the name up in its index.
    return f"pip install -e {shlex.quote(os.path.join('.', folder))}"
