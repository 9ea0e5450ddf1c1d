"""`turnhall play`: one game in the terminal. `play_here` holds it, and `play_screen` shows it."""

import os
import secrets
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.local_bots import BankOption, IncrementOption, MoveTimeOption, clock_of
from turnhall.cli.options import JsonFlag, NoSandboxFlag, RuleOptions
from turnhall.cli.output import notice, print_json
from turnhall.cli.play_here import HUMAN, Terms, play_here
from turnhall.cli.play_screen import Screen
from turnhall.errors import InputError
from turnhall.games.protocol import Json, Ruleset
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.records.record import Record, deal_of, files_beside, record_json, sheet_text
from turnhall.records.verdict import referee_moves, verdict_json

_SHEET, _RECORD = ".toml", ".json"
# Short enough to type again, and exact in any reader of JSON.
_SEED_BITS = 48


def play(
    game: Annotated[str, Argument(metavar="GAME", help="A built-in ruleset or a ruleset file.")],
    bots: Annotated[
        list[str], Argument(metavar="BOT BOT...", help="In seat order: house:NAME, a path, human.")
    ],
    rule: RuleOptions = None,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="Repeat a game. Default: a random one.")
    ] = None,
    openings: Annotated[
        int, Option(min=0, metavar="N", help="Dots: start from this many random lines.")
    ] = 0,
    move_time_ms: MoveTimeOption = None,
    bank_ms: BankOption = 0,
    increment_ms: IncrementOption = 0,
    protocol: Annotated[
        bool, Option("--protocol", help="Show each line to a bot (>) and from it (<).")
    ] = False,
    logs: Annotated[bool, Option("--logs", help="Show the bots' logs at the end.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save a sheet (.toml) or a record (.json).")
    ] = None,
    no_sandbox: NoSandboxFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one game, and draw the board after each move. A human has no clock."""
    clock = clock_of(move_time_ms, bank_ms, increment_ms)
    if out is not None:
        _check_writable(out)
    ruleset = load_ruleset(game, parse_rule_options(rule), Path())
    seed = secrets.randbits(_SEED_BITS) if seed is None else seed
    if protocol and HUMAN in bots and ruleset.hides:
        notice("--protocol shows what the bots are told, their racks included.")
    beside_json = sys.stderr if HUMAN in bots or protocol or logs else None
    screen = Screen(beside_json if as_json else sys.stdout, protocol=protocol, logs=logs)
    record = play_here(Terms(ruleset, clock, seed, openings), bots, screen, no_sandbox)
    screen.say(f"To play it again: --seed {seed}")
    if as_json:
        print_json(_result_json(record, ruleset) | {"seed": seed})
    if out is not None:
        _save(record, ruleset, out)
        notice(f"Saved {out}.")


def _check_writable(out: Path) -> None:
    """Before the game, so that a person doesn't play it all only to lose it."""
    if out.suffix.lower() not in (_SHEET, _RECORD):
        raise InputError(f"--out {out}: end it in {_SHEET} for a sheet, or {_RECORD} for a record.")
    if not out.parent.is_dir():
        raise InputError(f"--out {out}: there is no folder {out.parent}.")
    if out.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK):
        raise InputError(f"--out {out}: no file can be written there.")


def _result_json(record: Record, ruleset: Ruleset) -> Json:
    """What `verify --json` would say of the game, and what only the runner knew."""
    moves = [(move.seat, move.move) for move in record.moves]
    result = verdict_json(referee_moves(ruleset, record.players, deal_of(record), moves).verdict)
    for ruled, move in zip(result["moves"], record.moves, strict=True):
        ruled |= {"time_ms": move.time_ms, "remark": move.remark, "forfeit": move.forfeit}
    return result


def _save(record: Record, ruleset: Ruleset, out: Path) -> None:
    if out.suffix.lower() == _SHEET:
        out.write_text(sheet_text(record, ruleset.files().__getitem__), encoding="utf-8")
    else:
        out.write_bytes(record_json(record) + b"\n")
    for name, path in files_beside(ruleset).items():
        if not (out.parent / name).exists():
            shutil.copyfile(path, out.parent / name)
