"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Option

JsonFlag = Annotated[bool, Option("--json", help="Print JSON alone on standard output.")]
RuleOptions = Annotated[
    list[str] | None,
    Option("--rule", metavar="KEY=VALUE", help="Change one option of the rules. Repeatable."),
]
ServerOption = Annotated[
    str | None,
    Option(envvar="TURNHALL_SERVER", metavar="ADDRESS", help="Use this server, not a local hall."),
]
DataOption = Annotated[
    Path | None,
    Option(envvar="TURNHALL_DATA", metavar="DIR", help="The local hall's folder."),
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
