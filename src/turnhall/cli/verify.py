"""`turnhall verify`: referee sheets, records and GCG files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from turnhall.cli.common.options import JsonFlag, RuleOptions
from turnhall.cli.common.output import notice, print_json, say_lines
from turnhall.errors import CheckFailed, InputError
from turnhall.gamekit import Fault, Verdict
from turnhall.games.rulesets import parse_rule_options
from turnhall.matches.verdict import move_lines, summary, verdict_json
from turnhall.records.game_files import Overrides, verify_games

GameOption = Annotated[
    str | None,
    Option(
        "--game",
        metavar="GAME",
        help="An installed game, or a ruleset file. Default: a sheet's own; classic for GCG.",
    ),
]
LexiconOption = Annotated[
    str | None,
    Option(
        metavar="FILE",
        help="A word list, or en-clean, en, ru-nouns-clean or ru-nouns."
        " GCG is looked up only with this.",
    ),
]


def overrides_of(game: str | None, rule: list[str] | None, lexicon: str | None) -> Overrides:
    return Overrides(game, parse_rule_options(rule), {"lexicon": lexicon} if lexicon else {})


def verify(
    files: Annotated[list[Path], Argument(metavar="FILE...", readable=False)],
    as_json: JsonFlag = False,
    game: GameOption = None,
    rule: RuleOptions = None,
    lexicon: LexiconOption = None,
) -> None:
    """Referee game sheets (.toml), exported records (.json, .jsonl) and GCG files (.gcg).

    One file is explained move by move; several get a line each. The exit status is 1 if a game
    breaks the rules or is scored wrongly, and 2 if a file can't be read.
    """
    overrides = overrides_of(game, rule, lexicon)
    status = 0
    for where, verdict in (each for path in files for each in verify_games(path, overrides)):
        if isinstance(verdict, InputError):
            status = verdict.exit_status
            notice(str(verdict))
            if as_json:
                print_json({"file": where, **_unreadable_json(verdict)})
            continue
        if verdict.error:
            status = max(status, CheckFailed.exit_status)
        if as_json:
            print_json({"file": where, **verdict_json(verdict)})
        else:
            _print_verdict(where, verdict, in_full=len(files) == 1 and where == str(files[0]))
    raise Exit(status)


def _unreadable_json(error: InputError) -> dict[str, object]:
    fault = Fault(None, "UNREADABLE", "", str(error))
    return verdict_json(Verdict(game="", players=(), rulings=[], scores=(), error=fault))


def _print_verdict(where: str, verdict: Verdict, in_full: bool) -> None:
    lines = list(move_lines(verdict)) if in_full else []
    lines.append(f"{where}: {summary(verdict)}")
    if verdict.skipped:
        lines.append(f"  Skipped: {', '.join(verdict.skipped)}.")
    lines += [f"  Note: {text}" for text in verdict.notices]
    say_lines(*lines)
