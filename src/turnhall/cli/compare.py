"""`turnhall compare`: is the new bot stronger than the old?"""

from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Option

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
from turnhall.games.registry import game_named
from turnhall.matches.clock import UNLIMITED_MS, Clock
from turnhall.ratings.sprt import Model
from turnhall.tournaments.comparison import Comparison
from turnhall.tournaments.file import TournamentFile
from turnhall.tournaments.pairs import Judge

_USUAL = Comparison()

_NewTime = Annotated[
    int | None, Option(min=0, max=UNLIMITED_MS, metavar="MS", help="The same, for NEW alone.")
]
_OldTime = Annotated[
    int | None, Option(min=0, max=UNLIMITED_MS, metavar="MS", help="The same, for OLD alone.")
]


def compare(
    game: GameArgument,
    new: Annotated[
        str,
        Argument(
            metavar="NEW",
            help="house:NAME, a path or OWNER/NAME[@VERSION], with any parameters: ./mine,depth=4.",
        ),
    ],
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
    judge_by: Annotated[Judge, Option(metavar="wins|margin", help=JUDGE_HELP)] = _USUAL.judge_by,
    max_games: Annotated[
        int, Option(min=2, metavar="N", help="Stop after this many games. Raise it to go on.")
    ] = 20_000,
    openings: OpeningsOption = None,
    book: BookOption = None,
    book_move: BookMoveOption = None,
    seed: SeedOption = None,
    move_time_ms: MoveTimeOption = None,
    new_move_time_ms: _NewTime = None,
    old_move_time_ms: _OldTime = None,
    bank_ms: BankOption = 0,
    new_bank_ms: _NewTime = None,
    old_bank_ms: _OldTime = None,
    increment_ms: IncrementOption = 0,
    new_increment_ms: _NewTime = None,
    old_increment_ms: _OldTime = None,
    rule: RuleOptions = None,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play pairs of games until a sequential test (SPRT) can say whether NEW is stronger.

    The games are unrated. Only you and the organizers see them, and the files uploaded for them.
    After Ctrl-C, the same command goes on from where it stopped.
    """
    comparison = Comparison(elo0, elo1, alpha, beta, model, judge_by)
    shared = (move_time_ms, bank_ms, increment_ms)
    clocks = (
        _own_clock(shared, (new_move_time_ms, new_bank_ms, new_increment_ms)),
        _own_clock(shared, (old_move_time_ms, old_bank_ms, old_increment_ms)),
    )
    clock = clocks[1] if all(clocks) and clocks[1] else clock_of(*shared)
    file = ExperimentTerms(game, rule or [], clock, openings, book, book_move).tournament_file(
        "compare", [new, old], max_games, seed
    )
    file.bots[:] = [replace(bot, clock=own) for bot, own in zip(file.bots, clocks, strict=True)]
    file.settings.comparison = comparison
    _run(file, server, data, workers, no_sandbox=no_sandbox, as_json=as_json)


def _own_clock(
    shared: tuple[int | None, int, int], own: tuple[int | None, int | None, int | None]
) -> Clock | None:
    if own == (None, None, None):
        return None
    move_time_ms, bank_ms, increment_ms = (
        both if given is None else given for both, given in zip(shared, own, strict=True)
    )
    return clock_of(move_time_ms or None, bank_ms or 0, increment_ms or 0)


def _run(
    file: TournamentFile,
    server: str | None,
    data: Path | None,
    workers: int | None,
    *,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    bundles = pack_bots(file)
    if advised := _advised_options(file):
        notice(f"For a verdict in fewer games, add {advised}.")
    preload("turnhall.cli.common.experiments.running")
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        from turnhall.cli.common.experiments.running import run_experiment
        from turnhall.cli.common.views.comparisons import print_comparison, progress_text

        show = partial(print_comparison, as_json=as_json)
        run_experiment(client, file, bundles, data, progress_text, show)


def _advised_options(file: TournamentFile) -> str:
    """Those that would lessen the luck in this game, and that were not given."""
    paired, options = game_named(file.ruleset.game).paired_options, file.ruleset.options()
    words = [f"--rule {key}={value}" for key, value in paired.items() if options.get(key) != value]
    if paired and file.settings.comparison and file.settings.comparison.judge_by == "wins":
        words.append("--judge-by margin")
    return " ".join(words)
