"""`turnhall compare`: is the new bot stronger than the old?"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.bots.bundle import pack
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.local_bots import BankOption, IncrementOption, MoveTimeOption, clock_of
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    NoSandboxFlag,
    RuleOptions,
    ServerOption,
    WorkersOption,
)
from turnhall.cli.common.preloading import preload
from turnhall.cli.common.tournaments.packing import pack_bots
from turnhall.errors import InputError
from turnhall.files.document import Document
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.ratings.sprt import Model, Sprt
from turnhall.tournaments.bot_list import names_a_file
from turnhall.tournaments.file import parse_tournament_file
from turnhall.tournaments.settings import LADDER_OPENINGS, default_openings

_USUAL = Sprt()


def compare(
    game: Annotated[str, Argument(metavar="GAME", help="A built-in ruleset or a ruleset file.")],
    new: Annotated[str, Argument(metavar="NEW", help="house:NAME, a path, OWNER/NAME[@VERSION].")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat.")],
    elo0: Annotated[
        float, Option(help="A lead, in Elo, that doesn't count as stronger.")
    ] = _USUAL.elo0,
    elo1: Annotated[float, Option(help="A lead that does.")] = _USUAL.elo1,
    alpha: Annotated[float, Option(help='The risk of a wrong "stronger".')] = _USUAL.alpha,
    beta: Annotated[float, Option(help='The risk of a wrong "not stronger".')] = _USUAL.beta,
    model: Annotated[
        Model, Option(help="The kind of Elo of --elo0 and --elo1. Ratings are logistic.")
    ] = _USUAL.model,
    max_games: Annotated[
        int, Option(min=2, metavar="N", help="Give up after this many games.")
    ] = 20_000,
    openings: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"Random first moves, in a game like Dots. Default: {LADDER_OPENINGS}.",
        ),
    ] = None,
    seed: Annotated[str | None, Option(help="Repeat a comparison's deals.")] = None,
    move_time_ms: MoveTimeOption = None,
    bank_ms: BankOption = 0,
    increment_ms: IncrementOption = 0,
    rule: RuleOptions = None,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play pairs of games until a sequential test (SPRT) can say whether NEW is stronger.

    The games are unrated, and hidden from all but you and the organizers. So are uploaded files.
    """
    sprt = Sprt(elo0, elo1, alpha, beta, model)
    clock = clock_of(move_time_ms, bank_ms, increment_ms)
    rules = parse_rule_options(rule)
    ruleset = load_ruleset(game, rules, Path())
    if 2 not in ruleset.seat_counts:
        raise InputError(f"a comparison is of two bots, and {ruleset.name} is not for two.")
    usual_openings = default_openings(ruleset.game, repeats_pairings=True)
    keys = {
        "name": "compare",
        "game": game,
        "bots": [_listed(new), _listed(old)],
        "games": max_games - max_games % 2,
        "openings": usual_openings if openings is None else openings,
        "move_time_ms": clock.move_time_ms,
        "bank_ms": clock.bank_ms,
        "increment_ms": clock.increment_ms,
        "rated": False,
        "visibility": "entrants",
    } | ({"seed": seed} if seed else {})
    file = parse_tournament_file(Document(keys, "", "compare", Path()), rules)
    file.settings.experiment = True
    bundles = pack_bots(file)
    preload("turnhall.cli.compare.comparison")
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        from turnhall.cli.compare.comparison import Comparison

        Comparison(client, file, bundles, sprt).play(data, as_json)


def _listed(bot: str) -> str:
    """A missing path is refused here, where a tournament file would try it as a glob."""
    if names_a_file(bot) and not os.path.exists(bot):
        pack(Path(bot))
    return bot
