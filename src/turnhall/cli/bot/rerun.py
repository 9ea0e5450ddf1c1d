"""`turnhall bot rerun`: give a bot the lines that a seat of a saved game was given."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace
from typer import Argument, Exit, Option

from turnhall.cli.bot.asking import answer_to
from turnhall.cli.common.local_bots import (
    BankOption,
    IncrementOption,
    LocalBot,
    LocalBotArgument,
    MoveTimeOption,
    clock_of,
)
from turnhall.cli.common.options import JsonFlag, NoSandboxFlag
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.errors import CheckFailed, InputError
from turnhall.gamekit import Replayed
from turnhall.games.faults import watch_for_hangs
from turnhall.matches.clock import Clock, clock_text
from turnhall.matches.record import Record, RecordedMove, RecordedSeat
from turnhall.records.game_files import NO_OVERRIDES, read_record, replay_file
from turnhall.records.seat_lines import SeatLines, SeatTerms
from turnhall_workers.play import BotPool, Forfeit, PipedSeat
from turnhall_workers.sandbox import Limits, Program


class _Result(Struct):
    same: bool = True
    answers: int = 0
    """How many were as recorded."""
    move: int = 0
    """Where it stopped, or got past a forfeit; from 1."""
    answer: str = ""
    recorded: str = ""
    forfeit: str = ""
    detail: str = ""
    log: str = ""


def bot_rerun(
    file: Annotated[
        Path, Argument(metavar="RECORD", help="From `bot record --out`, `play --out` or a check.")
    ],
    bot: LocalBotArgument,
    seat: Annotated[
        int | None,
        Option(
            min=0, metavar="N", help="From 0. Default: the bot's own, or the one that forfeited."
        ),
    ] = None,
    lines: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also save the bot's input here, for use with a debugger."),
    ] = None,
    openings: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            help="How many first moves the referee made, if the record doesn't say.",
        ),
    ] = 0,
    move_time_ms: MoveTimeOption = None,
    bank_ms: BankOption = 0,
    increment_ms: IncrementOption = 0,
    no_sandbox: NoSandboxFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Give a local bot exactly what a seat was given, with the same seeds, clock and parameters.

    At the first different answer or forfeit it stops, shows the bot's log, and exits with 1.
    """
    watch_for_hangs()
    if lines is not None and lines.exists() and file.exists() and lines.samefile(file):
        raise InputError(f"--lines {lines} would replace the record. Name another file.")
    game, record = replay_file(file, NO_OVERRIDES), read_record(file)
    local = LocalBot.find(bot, game.ruleset)
    moves = record.moves if record else [RecordedMove(r.seat, r.move) for r in game.verdict.rulings]
    moves = [replace(m, opening=True) if at < openings else m for at, m in enumerate(moves)]
    seat = _seat(seat, game, moves, local.name)
    has_clock = bool(move_time_ms or bank_ms or increment_ms)
    clock = clock_of(move_time_ms, bank_ms, increment_ms)
    sandbox = local.sandbox(no_sandbox)
    program = local.program(sandbox)
    try:
        terms, assumed = _terms(record, seat, local, program, clock, has_clock=has_clock)
        given = SeatLines(game, moves, seat, terms)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not ((record and record.seats) or openings):
        assumed.append("that the referee made no opening moves (--openings)")
    if assumed:
        notice(f"{file} doesn't say all that the seat was told. Assumed: {'; '.join(assumed)}.")
    if lines is not None:
        _write(lines, given, game)
    with BotPool(sandbox) as pool:
        player = PipedSeat(pool, "rerun", program, Limits(), game.ruleset)
        result = _rerun(player, given, moves, game)
    if as_json:
        print_json({"seat": seat, "assumed": assumed} | to_builtins(result))
    else:
        _print(result, program.name, seat)
    if not result.same:
        raise Exit(CheckFailed.exit_status)


def _seat(given: int | None, game: Replayed, moves: list[RecordedMove], name: str) -> int:
    players = game.verdict.players
    forfeited = [move.seat for move in moves if move.forfeit]
    bare = [re.sub(r"(,.*| \(\d+\))$", "", each) for each in (*players, name)]
    own = [seat for seat in range(len(players)) if bare[seat] == bare[-1]]
    same = [seat for seat in own if players[seat] == name]
    guesses = [[seat for seat in forfeited if seat in own or not own], own, same]
    for found in guesses if given is None else [[given]]:
        if len(found) == 1 and found[0] < len(players):
            return found[0]
    seats = ", ".join(f"{seat} for {player}" for seat, player in enumerate(players))
    raise InputError(f"say which seat, with --seat: {seats}.")


def _terms(
    record: Record | None,
    seat: int,
    bot: LocalBot,
    program: Program,
    clock: Clock,
    *,
    has_clock: bool,
) -> tuple[SeatTerms, list[str]]:
    """What the record lacks comes from the bot and the options. Returns those assumptions too."""
    told = record.seats[seat] if record and seat < len(record.seats) else RecordedSeat()
    assumed = [] if told.clock != Clock() else ["the seed 0 in every turn"]
    if not has_clock and told.clock == Clock():
        assumed.append(f"{clock_text(clock)} (--move-time-ms, --bank-ms)")
    elif not has_clock:
        clock = told.clock
    placements, redemptions = told.placements, told.redemptions
    if placements is None:
        placements, redemptions = program.placements, program.redemptions
        assumed.append(f"{counted(placements, 'placement')} in a turn, where a game lists them")
    recorded = _recorded_params(told.params_json)
    if unknown := [name for name in program.params if name not in recorded | bot.values]:
        why = ", which only its owner's copy of the record has" * told.defaults_withheld
        assumed.append(f"this bot's defaults for {', '.join(unknown)}{why}")
    params = (program.params if told.defaults_withheld else {}) | recorded
    params |= {name: program.params[name] for name in unknown} | bot.values
    name = record.name or record.match if record else "rerun"
    return SeatTerms(name, clock, params, max(0, placements), redemptions), assumed


def _recorded_params(text: str) -> dict[str, Any]:
    try:
        params = json.loads(text or "{}")
    except (ValueError, RecursionError):
        params = None
    if not isinstance(params, dict):
        raise InputError("a seat's params_json is not a JSON object.")
    return params


def _write(path: Path, given: SeatLines, game: Replayed) -> None:
    """The word list has its path on this machine, not in the sandbox."""
    start = given.start(lambda file_hash: str(game.ruleset.files()[file_hash]))
    path.write_bytes(
        b"".join([start, *(each.line for each in given.questions()), given.end() or b""])
    )
    notice(f"Wrote the lines to {path}. Give them to the bot as its standard input.")


def _rerun(
    player: PipedSeat, given: SeatLines, moves: list[RecordedMove], game: Replayed
) -> _Result:
    result, end = _Result(), None
    try:
        player.start(given.start(player.locate))
        for question in given.questions():
            recorded = moves[question.number - 1]
            result.move, result.recorded = question.number, recorded.forfeit or recorded.move
            answer = answer_to(player, question, game.ruleset)
            if recorded.forfeit or answer != game.verdict.rulings[question.number - 1].move:
                result.answer, result.same = answer, bool(recorded.forfeit)
                break
            result.answers += 1
        else:
            result.move, result.recorded, end = 0, "", given.end()
    except Forfeit as fault:
        result.same, result.forfeit, result.detail = False, fault.cause, fault.detail
    finally:
        result.log = player.finish(end).decode(errors="replace")
    return result


def _print(result: _Result, name: str, seat: int) -> None:
    if result.log and not result.same:
        say(f"The log of {name}:\n{result.log.rstrip()}\n")
    say(f"In seat {seat}, {name} gave {counted(result.answers, 'answer')} as recorded.")
    if result.forfeit:
        when = f"at move {result.move}" if result.move else "at its start"
        again = ", as it did then" * (result.forfeit == result.recorded)
        say(f"It forfeits {when} ({result.forfeit}){again}: {result.detail}")
    elif not result.same:
        say(
            f"At move {result.move} it plays {result.answer}, and the record has {result.recorded}."
        )
    elif result.move:
        say(
            f"At move {result.move} it now plays {result.answer}, "
            f"where it forfeited ({result.recorded})."
        )
