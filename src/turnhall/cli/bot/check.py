"""`turnhall bot check`: build a bot, and try it as a hall would."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from turnhall.bots.bundle import pack
from turnhall.bots.manifest import Manifest
from turnhall.cli.common.local_bots import (
    BankOption,
    IncrementOption,
    MoveTimeOption,
    clock_of,
    local_program,
    open_sandbox,
)
from turnhall.cli.common.options import BotPathArgument, JsonFlag, NoSandboxFlag, RuleOptions
from turnhall.cli.common.output import print_json, say
from turnhall.errors import CheckFailed, InputError
from turnhall.gamekit import Ruleset
from turnhall.games.faults import watch_for_hangs
from turnhall.games.registry import ruleset_named
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall_workers.builds import BuildFailed, CheckReport, check_bot


def bot_check(
    path: BotPathArgument,
    game: Annotated[
        str | None,
        Option("--game", metavar="GAME", help="Check only this ruleset. Default: the bot's games."),
    ] = None,
    rule: RuleOptions = None,
    move_time_ms: MoveTimeOption = None,
    bank_ms: BankOption = 0,
    increment_ms: IncrementOption = 0,
    no_sandbox: NoSandboxFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Build a bot, play short games with it, and say what is wrong. Exits with 1 if it fails."""
    watch_for_hangs()
    clock = clock_of(move_time_ms, bank_ms, increment_ms)
    bundle = pack(path)
    manifest = bundle.manifest
    ruleset = _chosen_ruleset(manifest, game, rule)
    sandbox = open_sandbox(no_sandbox)
    try:
        program = local_program(bundle, sandbox)
    except BuildFailed as failure:
        report = CheckReport(False, (), failure.output)
    else:
        report = check_bot(program, sandbox, only=ruleset, clock=clock)
    if as_json:
        print_json(
            {
                "name": manifest.name,
                "language": manifest.language,
                "hash": bundle.hash,
                "sandboxed": sandbox.available,
                "passed": report.passed,
                "games": report.games,
                "text": report.text,
            }
        )
    else:
        say(report.text)
    if not report.passed:
        raise Exit(CheckFailed.exit_status)


def _chosen_ruleset(manifest: Manifest, game: str | None, rule: list[str] | None) -> Ruleset | None:
    if game is None and not rule:
        return None
    if game is None and len(manifest.rulesets) != 1:
        raise InputError("--rule changes the rules of one game. Say which with --game.")
    name = manifest.rulesets[0] if game is None else ruleset_named(game) or game
    return load_ruleset(name, parse_rule_options(rule), Path())
