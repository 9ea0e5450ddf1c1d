"""What the `tournament` commands take in common."""

from typing import Annotated

from typer import Argument

TournamentArgument = Annotated[
    str, Argument(metavar="TOURNAMENT", help="Its id, or a name for the newest of that name.")
]
