"""`turnhall bot solve`: a bot's score over positions whose best moves are known."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from turnhall.bots.messages import turn_seed
from turnhall.cli.bot.asking import answer_to
from turnhall.cli.common.local_bots import LocalBot, LocalBotArgument, MoveTimeOption, clock_of
from turnhall.cli.common.options import JsonFlag, NoSandboxFlag
from turnhall.cli.common.output import notice, print_json, say
from turnhall.errors import InputError
from turnhall.files.document import read_document, shown
from turnhall.gamekit import Json, Refusal, Replayed
from turnhall.games.faults import watch_for_hangs
from turnhall.matches.clock import Clock
from turnhall.matches.record import RecordedMove
from turnhall.records.positions import dealt_states, game_files
from turnhall.records.seat_lines import SeatLines, SeatTerms
from turnhall.records.sheets import referee_sheet, sheet_fit
from turnhall_workers.play import BotPool, Forfeit, PipedSeat
from turnhall_workers.sandbox import Limits, Program


class _Problem(NamedTuple):
    file: Path
    game: Replayed
    seat: int
    best: list[str]


def bot_solve(
    bot: LocalBotArgument,
    positions: Annotated[
        list[Path],
        Argument(metavar="PATH...", help='Sheets with the key "best", or their folders.'),
    ],
    seed: Annotated[
        int, Option(min=0, metavar="N", help="Fixes the seed that the bot gets with each turn.")
    ] = 0,
    move_time_ms: MoveTimeOption = None,
    no_sandbox: NoSandboxFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Ask a bot for one move in each position, and count how often it finds a best one.

    A position is a sheet of the moves so far, with the right answers in best = ["a1-b1"].
    """
    watch_for_hangs()
    problems = [_read(file) for path in positions for file in game_files(path, (".toml",))]
    rulesets = {each.game.ruleset.game: each.game.ruleset for each in problems}
    bots = {game: LocalBot.find(bot, ruleset) for game, ruleset in rulesets.items()}
    sandbox = next(iter(bots.values())).sandbox(no_sandbox)
    programs = {game: each.program(sandbox) for game, each in bots.items()}
    clock, rows = clock_of(move_time_ms, 0, 0), []
    with BotPool(sandbox) as pool:
        for problem in problems:
            rows.append(
                row := _ask(pool, programs[problem.game.ruleset.game], problem, clock, seed)
            )
            if row["forfeit"]:
                notice(f"{row['file']}: it forfeits ({row['forfeit']}): {row['detail']}")
            elif not (row["solved"] or as_json):
                say(f"{row['file']}: it plays {row['answer']}, not {' or '.join(row['best'])}.")
    solved = sum(row["solved"] for row in rows)
    if as_json:
        print_json({"solved": solved, "total": len(rows), "positions": rows})
    else:
        say(f"{bot} solves {solved:,} of {len(rows):,} ({solved / len(rows):.0%}).")


def _read(file: Path) -> _Problem:
    document = read_document(file, sheet_fit)
    given = document.get("best")
    best = [given] if isinstance(given, str) else document.texts("best")
    game = referee_sheet(document, None, {})
    with document.at("moves"):
        state = dealt_states(game)[-1]
    with document.at("best"):
        if not best or state.outcome:
            raise InputError("a position needs a game that is not over, and one best move or more.")
        for index, move in enumerate(best):
            try:
                best[index] = state.play(state.to_move, move)[1].move
            except Refusal as refusal:
                raise InputError(f"{shown(move)} can't be played here: {refusal.message}") from None
    return _Problem(file, game, state.to_move, best)


def _ask(pool: BotPool, program: Program, problem: _Problem, clock: Clock, seed: int) -> Json:
    game = problem.game
    moves = [RecordedMove(ruling.seat, opening=True) for ruling in game.verdict.rulings]
    moves.append(RecordedMove(problem.seat, seed=turn_seed(b"%d " % seed, len(moves))))
    terms = SeatTerms("solve", clock, program.params, program.placements, program.redemptions)
    lines = SeatLines(game, moves, problem.seat, terms)
    player = PipedSeat(pool, "solve", program, Limits(), game.ruleset)
    answer = forfeit = detail = ""
    try:
        player.start(lines.start(player.locate))
        answer = answer_to(player, next(lines.questions()), game.ruleset)
    except Forfeit as fault:
        forfeit, detail = fault.cause, fault.detail
    finally:
        player.finish()
    row: Json = {"file": str(problem.file), "solved": answer in problem.best, "answer": answer}
    return row | {"best": problem.best, "forfeit": forfeit, "detail": detail}
