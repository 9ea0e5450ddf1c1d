"""`turnhall play`: one game in the terminal.

`here` holds it, or `on_hall` where a bot is a submitted one. `screen` shows it.
"""

import secrets
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from turnhall.cli.common.local_bots import BankOption, IncrementOption, MoveTimeOption, clock_of
from turnhall.cli.common.options import (
    DataOption,
    GameArgument,
    GameFileOption,
    JsonFlag,
    NoSandboxFlag,
    RuleOptions,
    ServerOption,
)
from turnhall.cli.common.output import notice, print_json
from turnhall.cli.common.record_files import check_fits, check_writable, save_record
from turnhall.cli.play.here import HUMAN, MatchTerms, is_submitted, play_here
from turnhall.cli.play.screen import Screen
from turnhall.errors import InputError
from turnhall.gamekit import Deal, Json, Ruleset
from turnhall.games.faults import watch_for_hangs
from turnhall.games.registry import game_named, game_of
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.matches.book import Opening
from turnhall.matches.record import Record, deal_of
from turnhall.matches.verdict import referee_moves, verdict_json

# Short enough to type again, and exact in any reader of JSON.
_SEED_BITS = 48


class _HallOptions(NamedTuple):
    server: str | None
    data: Path | None
    no_sandbox: bool


def play(
    game: GameArgument,
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT BOT...",
            help="In seat order: house:NAME, a path, OWNER/NAME[@VERSION], human. "
            "Parameters follow a comma: ./mine,depth=4.",
        ),
    ],
    rule: RuleOptions = None,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="Repeat a game. Default: a random one.")
    ] = None,
    openings: Annotated[
        int, Option(min=0, metavar="N", help="Random first moves, in a game like Dots.")
    ] = 0,
    saved: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Go on from a sheet or a record, under its rules."),
    ] = None,
    move: Annotated[
        int | None, Option(min=0, metavar="N", help="With --from: after move N. Default: its last.")
    ] = None,
    move_time_ms: MoveTimeOption = None,
    bank_ms: BankOption = 0,
    increment_ms: IncrementOption = 0,
    protocol: Annotated[
        bool, Option("--protocol", help="Show each line to a bot (>) and from it (<).")
    ] = False,
    logs: Annotated[bool, Option("--logs", help="Show the bots' logs at the end.")] = False,
    out: GameFileOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    no_sandbox: NoSandboxFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one game, and draw the board after each move. A human has no clock.

    With a submitted bot it is an unrated match on the hall, and any local bot is uploaded for it.
    """
    watch_for_hangs()
    clock = clock_of(move_time_ms, bank_ms, increment_ms)
    ruleset = load_ruleset(game, parse_rule_options(rule), Path())
    position = Opening()
    if saved is not None:
        if openings:
            raise InputError("--from and --openings both say how the game starts. Give one.")
        keeps_rules = bool(rule) or not game_of(game.strip().lower())
        ruleset, position = _saved_position(
            saved, move, ruleset, len(bots), keeps_rules=keeps_rules
        )
    elif move is not None:
        raise InputError("--move counts the moves of a saved game. Name that with --from.")
    if out is not None:
        check_writable(out)
        check_fits(out, ruleset, len(bots))
    used_seed = secrets.randbits(_SEED_BITS) if seed is None else seed
    terms = MatchTerms(ruleset, clock, used_seed, openings, position)
    if protocol and HUMAN in bots and game_named(ruleset.game).has_secrets:
        notice("--protocol shows what the bots are told, their racks included.")
    beside_json = sys.stderr if HUMAN in bots or protocol or logs else None
    screen = Screen(beside_json if as_json else sys.stdout, protocol=protocol, logs=logs)
    if any(map(is_submitted, bots)):
        hall = _HallOptions(server, data, no_sandbox)
        record = _play_on_hall(terms, seed is not None, bots, screen, hall)
        screen.say(f"This was match {record.match} on the hall.")
        known: Json = {"seed": seed, "match": record.match}
    else:
        record = play_here(terms, bots, screen, no_sandbox)
        screen.say(f"To play it again: --seed {terms.seed}")
        known = {"seed": terms.seed}
    if as_json:
        print_json(_result_json(record, ruleset) | known)
    if out is not None:
        save_record(record, ruleset, out)


def _saved_position(
    file: Path, move: int | None, ruleset: Ruleset, seats: int, *, keeps_rules: bool
) -> tuple[Ruleset, Opening]:
    """Unless the command gives rules of its own, those of the saved game apply."""
    # Slow to import, and seldom needed.
    from turnhall.records.game_files import NO_OVERRIDES, replay_file
    from turnhall.records.positions import check_same_position, position_in

    saved = replay_file(file, NO_OVERRIDES)
    if not keeps_rules and saved.ruleset.game == ruleset.game:
        ruleset = saved.ruleset
    try:
        position = position_in(saved, move, "--move")
        check_same_position(position, saved, ruleset, seats)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    return ruleset, position


def _play_on_hall(
    terms: MatchTerms, is_seeded: bool, bots: list[str], screen: Screen, hall: _HallOptions
) -> Record:
    # Imported here, since gRPC takes longer to load than a local game takes to play.
    from turnhall.cli.common.halls import chosen_server, open_hall
    from turnhall.cli.play.on_hall import play_on_hall, warn_if_no_worker

    for option, given in (("--openings", terms.openings), ("--protocol", screen.shows_protocol)):
        if given:
            raise InputError(f"{option} is only for local bots. A submitted one plays on the hall.")
    terms.ruleset.start(len(bots), Deal(bytes(32)))
    with open_hall(hall.server, hall.data, plays=True, no_sandbox=hall.no_sandbox) as client:
        if chosen_server(hall.server, hall.data):
            warn_if_no_worker(client)
        seed = terms.seed if is_seeded else None
        return play_on_hall(client, terms, seed, bots, screen)


def _result_json(record: Record, ruleset: Ruleset) -> Json:
    """What `verify --json` would say of the game, and what only the runner knew."""
    moves = [(move.seat, move.move) for move in record.moves]
    result = verdict_json(referee_moves(ruleset, record.players, deal_of(record), moves).verdict)
    for ruled, move in zip(result["moves"], record.moves, strict=True):
        ruled |= {"time_ms": move.time_ms, "remark": move.remark, "forfeit": move.forfeit}
    return result
