"""An experiment's options, and the private tournament that they describe."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from turnhall.bots.bundle import pack
from turnhall.bots.params import split_settings
from turnhall.errors import InputError
from turnhall.files.document import Document
from turnhall.gamekit import Json
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.matches.clock import Clock
from turnhall.tournaments.bot_list import names_a_file
from turnhall.tournaments.file import TournamentFile, parse_tournament_file
from turnhall.tournaments.settings import LADDER_OPENINGS, default_openings

OpeningsOption = Annotated[
    int | None,
    Option(
        min=0,
        metavar="N",
        help=f"Random first moves, in a game like Dots. Default: {LADDER_OPENINGS}.",
    ),
]
BookOption = Annotated[
    Path | None,
    Option(metavar="PATH", help="Start from these saved games: a folder, a .jsonl, or one file."),
]
BookMoveOption = Annotated[
    int | None,
    Option(min=0, metavar="N", help="Start after move N of each. Default: after its last."),
]
SeedOption = Annotated[str | None, Option(help="Repeat the same deals.")]
JUDGE_HELP = "Judge by who won, or by the score's margin, which says more in a word game."


class ExperimentTerms(NamedTuple):
    """How an experiment's games are played, as the options say."""

    game: str
    rule: Sequence[str]
    clock: Clock
    openings: int | None
    book: Path | None
    book_move: int | None

    def tournament_file(
        self, command: str, bots: list[str], games: int, seed: str | None
    ) -> TournamentFile:
        rules = parse_rule_options(self.rule)
        ruleset = load_ruleset(self.game, rules, Path())
        if 2 not in ruleset.seat_counts:
            raise InputError(f"a comparison is of two bots, and {ruleset.name} is not for two.")
        usual_openings = default_openings(ruleset.game, repeats_pairings=not self.book)
        keys: Json = {
            "game": self.game,
            "bots": [_checked_bot(bot) for bot in bots],
            "games": games - games % 2,
            "openings": usual_openings if self.openings is None else self.openings,
            "move_time_ms": self.clock.move_time_ms,
            "bank_ms": self.clock.bank_ms,
            "increment_ms": self.clock.increment_ms,
            "rated": False,
            "visibility": "entrants",
            "seed": seed or None,
            "book": self.book and str(self.book),
            "book_move": self.book_move,
        }
        given = {key: value for key, value in keys.items() if value is not None}
        file = parse_tournament_file(Document(given, "", command, Path()), rules)
        # The hall names it after its bots.
        file.settings.name, file.settings.experiment = "", True
        return file

    def as_options(self, usual_clock: Clock) -> list[str]:
        """The command-line options that give these terms."""
        counts: Json = {"openings": self.openings, "book": self.book, "book-move": self.book_move}
        if self.clock != usual_clock:
            fields = ((name, getattr(self.clock, name)) for name in Clock.__struct_fields__)
            counts |= {name.replace("_", "-"): value or None for name, value in fields}
        given = [*(("rule", rule) for rule in self.rule), *counts.items()]
        return [word for key, v in given if v is not None for word in (f"--{key}", str(v))]


def _checked_bot(bot: str) -> str:
    """A missing path is refused here, where a tournament file would try it as a glob."""
    path, _ = split_settings(bot, os.path.exists)
    if names_a_file(bot) and not os.path.exists(path):
        pack(Path(path))
    return bot
