"""Options and arguments that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.errors import InputError
from turnhall.files.names import printable

JsonFlag = Annotated[bool, Option("--json", help="Print JSON alone on standard output.")]
RuleOptions = Annotated[
    list[str] | None,
    Option("--rule", metavar="KEY=VALUE", help="Change one option of the rules. Repeatable."),
]
ServerOption = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Use this server, not a local hall. Default: TURNHALL_SERVER, or the saved login.",
    ),
]
DataOption = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="Use the local hall in this folder. Default: TURNHALL_DATA, or your data folder.",
    ),
]
WorkersOption = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Games at once in a local hall. Default: one for each core."),
]
NoSandboxFlag = Annotated[
    bool,
    Option(
        "--no-sandbox",
        envvar="TURNHALL_NO_SANDBOX",
        help="Run every bot, submitted ones too, with your own rights.",
    ),
]
GameFileOption = Annotated[
    Path | None, Option(metavar="FILE", help="Save a sheet (.toml), a record (.json) or a .gcg.")
]
BotNameOption = Annotated[
    str | None, Option("--name", metavar="NAME", help="Default: the bot's own name.")
]
TournamentArgument = Annotated[
    str, Argument(metavar="TOURNAMENT", help="Its id, or a name for the newest of that name.")
]
ReplaysOption = Annotated[
    int | None,
    Option(
        "--replays",
        metavar="N",
        min=0,
        help="How many games of a tournament get a replay page in the site. Default: 2000.",
    ),
]
ContestOption = Annotated[
    str,
    Option(
        "--contest", metavar="CONTEST", help="Make it a version of your team's bot in this contest."
    ),
]
GameArgument = Annotated[
    str, Argument(metavar="GAME", help="An installed game, or a ruleset file.")
]
TomlFileArgument = Annotated[Path, Argument(metavar="FILE.toml", show_default=False)]
EntrantArgument = Annotated[str, Argument(metavar="BOT", help="Its name there, or OWNER/NAME.")]


def clean_argument(text: str) -> str:
    """Trim an argument, and refuse one with control characters or bytes that are not UTF-8."""
    if printable(text) != text:
        raise InputError(f"{text!r} is no name.")
    return text.strip()
