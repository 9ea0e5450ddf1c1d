"""`turnhall bot check`: build a bot, and try it as a hall would."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from turnhall.bots.bundle import Bundle
from turnhall.bots.manifest import Manifest
from turnhall.cli.common.local_bots import (
    BankOption,
    IncrementOption,
    LocalBot,
    MoveTimeOption,
    clock_of,
)
from turnhall.cli.common.options import JsonFlag, NoSandboxFlag, RuleOptions
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.record_files import check_writable, save_record
from turnhall.errors import CheckFailed, InputError
from turnhall.gamekit import Ruleset
from turnhall.games.faults import watch_for_hangs
from turnhall.games.registry import ruleset_named
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.runtime.folders import cache_folder
from turnhall_workers.builds import BuildFailed, CheckReport, check_bot
from turnhall_workers.builds.check import USUAL_GAMES, Failure


def bot_check(
    path: Annotated[
        str,
        Argument(
            metavar="PATH",
            help="A source file, an executable, a folder or an archive, with any parameters.",
        ),
    ],
    game: Annotated[
        str | None,
        Option("--game", metavar="GAME", help="Check only this ruleset. Default: the bot's games."),
    ] = None,
    games: Annotated[
        int, Option(min=2, max=100_000, metavar="N", help="How many to play of each ruleset.")
    ] = USUAL_GAMES,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save a failed game here. Default: in the cache.")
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
    bot = LocalBot.find(path)
    bundle = bot.source
    assert isinstance(bundle, Bundle)
    if out is not None:
        check_writable(out)
    manifest = bundle.manifest
    ruleset = _chosen_ruleset(manifest, game, rule)
    sandbox = bot.sandbox(no_sandbox)
    try:
        program = bot.program(sandbox)
    except BuildFailed as failure:
        report = CheckReport(False, (), failure.output)
    else:
        report = check_bot(
            program, sandbox, only=ruleset, clock=clock, games=games, as_for_any_hall=True
        )
    saved = _save(report.failure, out, bundle.hash) if report.failure else None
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
                "record": saved and str(saved),
            }
        )
    else:
        say(report.text)
    if saved:
        notice(
            f"To see that game again: {shlex.join(['turnhall', 'bot', 'rerun', str(saved), path])}"
        )
    if not report.passed:
        raise Exit(CheckFailed.exit_status)


def _save(failure: Failure, out: Path | None, bundle_hash: str) -> Path:
    """Not in the working folder unless asked: that is often the bot's, and would be packed."""
    if out is None:
        out = cache_folder() / "failed-checks" / f"{bundle_hash[:12]}.json"
        out.parent.mkdir(parents=True, exist_ok=True)
    save_record(failure.record, failure.ruleset, out)
    return out


def _chosen_ruleset(manifest: Manifest, game: str | None, rule: list[str] | None) -> Ruleset | None:
    if game is None and not rule:
        return None
    if game is None and len(manifest.rulesets) != 1:
        raise InputError("--rule changes the rules of one game. Say which with --game.")
    name = manifest.rulesets[0] if game is None else ruleset_named(game) or game
    return load_ruleset(name, parse_rule_options(rule), Path())
