"""`turnhall analyse`: why a game was lost, and where a bot loses over many."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from turnhall.cli.common.match_ids import is_match_id
from turnhall.cli.common.options import JsonFlag, RuleOptions
from turnhall.cli.common.output import counted, notice, print_json, say_lines
from turnhall.cli.verify import GameOption, LexiconOption, overrides_of
from turnhall.errors import CheckFailed, InputError
from turnhall.gamekit import Json, MoveAnalysis, Replayed
from turnhall.matches.verdict import summary
from turnhall.records.analysis import analysis_json, analysis_lines
from turnhall.records.analysis.cache import cached_analysis
from turnhall.records.analysis.conclusion import conclusion
from turnhall.records.analysis.tallies import BotTally
from turnhall.records.game_files import replay_games

_MAX_SECONDS = 86_400

_Game = tuple[str, Replayed | InputError]


def analyse(
    files: Annotated[list[Path], Argument(metavar="FILE...", readable=False)],
    as_json: JsonFlag = False,
    seconds: Annotated[
        float,
        Option(
            metavar="N",
            min=0,
            max=_MAX_SECONDS,
            help="Search deeper, for about N seconds on each game.",
            show_default=False,
        ),
    ] = 0,
    game: GameOption = None,
    rule: RuleOptions = None,
    lexicon: LexiconOption = None,
) -> None:
    """Say which move lost a game, in sheets, records (.json, .jsonl) and GCG files.

    One game is judged move by move. Several get a sentence each, and then each bot is summed up.
    In Dots a value is the mover's final margin under perfect play. In the word game a move is
    judged by the chance of winning that it leaves.
    """
    for file in files:
        if is_match_id(str(file)) and not file.exists():
            raise InputError(
                f"{file}: no such file. If that is a match, fetch it first: "
                f"turnhall bot record {file} --out game.toml"
            )
    overrides = overrides_of(game, rule, lexicon)
    games = (each for path in files for each in replay_games(path, overrides))
    first = list(islice(games, 1))
    if len(files) == 1 and first[0][0] == str(files[0]):
        _print_one(*first[0], seconds, as_json)
    else:
        raise Exit(_print_many(chain(first, games), seconds, as_json))


def _analysed(
    where: str, game: Replayed | InputError, seconds: float
) -> tuple[Replayed, list[MoveAnalysis]]:
    if isinstance(game, InputError):
        raise game
    if game.verdict.error:
        raise CheckFailed(f"{where}: {summary(game.verdict)}")
    for text in game.verdict.notices:
        notice(f"{where}: {text}")
    return game, cached_analysis(game, seconds)


def _print_one(where: str, game: Replayed | InputError, seconds: float, as_json: bool) -> None:
    game, moves = _analysed(where, game, seconds)
    if as_json:
        print_json({"file": where, **analysis_json(game.verdict, moves)})
        return
    lines = list(analysis_lines(game.verdict, moves))
    if not game.ruleset.has_analysis:
        lines = [f"{game.ruleset.game} has no analysis of moves. `turnhall verify` lists them."]
    say_lines(*lines, f"{where}: {summary(game.verdict)}")


def _print_many(games: Iterator[_Game], seconds: float, as_json: bool) -> int:
    """A game that can't be analysed doesn't stop the rest. Returns the exit status."""
    status, tallies = 0, dict[tuple[str, str], BotTally]()
    for where, read in games:
        try:
            game, moves = _analysed(where, read, seconds)
        except (InputError, CheckFailed) as error:
            status = max(status, error.exit_status)
            notice(str(error))
            continue
        verdict = game.verdict
        for seat, bot in enumerate(verdict.players):
            key = bot, verdict.game
            tallies.setdefault(key, BotTally(*key)).add(verdict, moves, seat)
        if as_json:
            print_json({"file": where, **analysis_json(verdict, moves)})
        else:
            say_lines(f"{where}: {conclusion(verdict, moves).text}")
    bots = sorted((each.as_json() for each in tallies.values()), key=_by_game_and_loss)
    if as_json:
        print_json({"bots": bots})
    else:
        for tally in bots:
            say_lines("", *_summed_up(tally))
    return status


def _by_game_and_loss(bot: Json) -> tuple[str, float]:
    return bot["game"], bot["loss"]


def _summed_up(bot: Json) -> Iterator[str]:
    forfeits = f", {counted(bot['forfeits'], 'forfeit')}" if bot["forfeits"] else ""
    games = f"{counted(bot['games'], 'game')}, {bot['wins']} won{forfeits}"
    yield f"{bot['bot']} in {bot['game']}: {games}"
    if bot["judged"]:
        phases = ", ".join(f"{lost:.1f} {phase}" for phase, lost in bot["loss_by_phase"].items())
        yield f"  Points lost per game: {bot['loss']:.1f} ({phases})"
        yield f"  Moves: {', '.join(f'{grade} {n}' for grade, n in bot['grades'].items())}"
    if bot["unjudged"]:
        yield f"  Not counted: {counted(bot['unjudged'], 'move')} that could not be judged"
    if bot["luck"] is not None:
        yield f"  Luck per game: {bot['luck']:+.1f}"
