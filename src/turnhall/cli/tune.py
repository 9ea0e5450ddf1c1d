"""`turnhall tune`: find better values for a bot's parameters."""

import os
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from turnhall.bots.params import split_settings, with_settings
from turnhall.cli.common.experiments.terms import (
    JUDGE_HELP,
    BookMoveOption,
    BookOption,
    ExperimentTerms,
    OpeningsOption,
    SeedOption,
)
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.local_bots import BankOption, IncrementOption, MoveTimeOption, clock_of
from turnhall.cli.common.options import (
    DataOption,
    GameArgument,
    JsonFlag,
    NoSandboxFlag,
    RuleOptions,
    ServerOption,
    WorkersOption,
)
from turnhall.cli.common.output import notice
from turnhall.cli.common.preloading import preload
from turnhall.cli.common.tournaments.packing import pack_bots
from turnhall.errors import CheckFailed
from turnhall.games.registry import game_named
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.tournaments.pairs import Judge
from turnhall.tournaments.tuning import Tuning, tunable


def tune(
    game: GameArgument,
    bot: Annotated[
        str,
        Argument(
            metavar="BOT",
            help="A path or OWNER/NAME[@VERSION], with any values to start from: ./mine,depth=4.",
        ),
    ],
    games: Annotated[int, Option(min=2, metavar="N", help="How many to play.")] = 10_000,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Tune only this parameter. Repeatable.")
    ] = None,
    judge_by: Annotated[Judge, Option(metavar="wins|margin", help=JUDGE_HELP)] = "margin",
    openings: OpeningsOption = None,
    book: BookOption = None,
    book_move: BookMoveOption = None,
    seed: SeedOption = None,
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
    """Tune the parameters that have a min and a max. Variants of the bot play each other (SPSA).

    Only you and the organizers see the games. After Ctrl-C, the same command goes on with them.
    """
    clock = clock_of(move_time_ms, bank_ms, increment_ms)
    terms = ExperimentTerms(
        game, _with_paired_options(game, rule or []), clock, openings, book, book_move
    )
    file = terms.tournament_file("tune", [bot, bot], games, seed)
    del file.bots[1:]
    file.settings.tuning = Tuning(tuple(only or ()), judge_by)
    for bundle in (bundles := pack_bots(file)).values():
        tunable(bundle.manifest.params, only or (), bundle.manifest.name)
    preload("turnhall.cli.common.experiments.running")
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        from turnhall.cli.common.experiments.running import run_experiment
        from turnhall.cli.common.views.tunings import print_tuning, progress_text

        show = partial(print_tuning, as_json=as_json)
        report = run_experiment(client, file, bundles, data, progress_text, show)
    if report.tuning.games < file.settings.plan.stages[0].games:
        raise CheckFailed(f"{report.tournament.settings.name} was cancelled before its end.")
    if not report.entrants[0].params and all(p.value == p.start for p in report.tuning.params):
        notice("\nThese are its defaults, so there is nothing to compare.")
        return
    version = report.entrants[0].bot
    plain = split_settings(bot, os.path.exists)[0] if file.bots[0].path else version
    tuned = with_settings(plain, report.tuning.tuned_bot.removeprefix(f"{version},"))
    hall = {"--server": server, "--data": data, "--workers": workers}
    words = ["compare", game, tuned, plain, *terms.as_options(clock_of(None, 0, 0))]
    words += ["--judge-by", judge_by, *["--no-sandbox"] * no_sandbox]
    words += [word for key, value in hall.items() if value for word in (key, str(value))]
    _offer(words, may_ask=not as_json)


def _with_paired_options(game: str, rule: list[str]) -> list[str]:
    given = parse_rule_options(rule)
    paired = game_named(load_ruleset(game, given, Path()).game).paired_options
    return [*rule, *(f"{key}={value}" for key, value in paired.items() if key not in given)]


def _offer(words: list[str], *, may_ask: bool) -> None:
    notice(
        "\nTuning proves nothing. To compare these values with the defaults:"
        f"\n  {shlex.join(['turnhall', *words])}"
    )
    is_person = may_ask and all(each and each.isatty() for each in (sys.stdin, sys.stderr))
    if is_person and confirm("Run that now?", err=True):
        # Without -P, an author's own random.py in this folder would be imported for Python's.
        os.execv(sys.executable, [sys.executable, "-P", "-m", "turnhall", *words])
