"""What every game promises to the referee, the workers and the bots, as checks of one step."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import json

from turnhall.bots.messages import parse_answer
from turnhall.errors import InputError
from turnhall.gamekit import RESIGN, Deal, Refusal, Ruleset, Ruling, ScoreLine, State
from turnhall.games.registry import game_named
from turnhall.games.rulesets import options_json, ruleset_id, thaw_ruleset
from turnhall.house import HOUSE_BOTS
from turnhall.sdk import Turn

NO_RANDOM = "Chance must come from the deal, and not from `random` or the clock."
_BOT_MS = 200
_NONSENSE = ("", "no move at all", "-1", "9" * 40, "\0", "Ж" * 3)
_PLAIN_DATA = "Sets, tuples and dicts with other keys than text don't come back whole from JSON."


class Promise(StrEnum):
    LOADS = "the game loads"
    RUNS = "its code runs without an error"
    UNCHANGED = "a position never changes"
    REPLAY = "a replay gives the same game"
    LEGAL = "a legal move is accepted"
    REFUSES = "anything else is refused"
    ENDS = "every game ends"
    SECRETS = "nobody is shown another seat's secret"
    SCORES = "the scores and the result add up"
    BOTS = "a bot can follow the game"


class BrokenPromise(Exception):
    def __init__(self, promise: Promise, detail: str) -> None:
        super().__init__(detail)
        self.promise = promise


def appearance(state: State) -> bytes:
    """All that can be asked of a position."""
    seats = (None, *range(len(state.scores)))
    boards = [board.marks() for seat in seats[:2] if (board := state.picture(seat))]
    shown = [(state.view(seat), state.draw(seat)) for seat in seats]
    moving = None if state.outcome else state.to_move
    whole = [shown, boards, state.revealed().draw(None), state.holdings(), state.draws()]
    try:
        return json.encode([whole, state.scores, moving, state.outcome], order="deterministic")
    except TypeError as error:
        raise BrokenPromise(Promise.BOTS, f"a view is no JSON: {error}.") from None


def check_ruleset(ruleset: Ruleset) -> None:
    options, fetch = json.decode(options_json(ruleset)), ruleset.files().__getitem__
    if ruleset_id(thaw_ruleset(ruleset.game, ruleset.name, options, fetch)) != ruleset_id(ruleset):
        raise BrokenPromise(Promise.REPLAY, "its stored options give another ruleset.")
    for seats in (ruleset.seat_counts[0] - 1, ruleset.seat_counts[-1] + 1):
        try:
            ruleset.start(seats, Deal(b"key"))
        except InputError:
            continue
        raise BrokenPromise(
            Promise.REFUSES, f"it starts with {seats} seats, outside its seat_counts."
        )


def ruleset_in_a_bot(ruleset: Ruleset) -> Ruleset:
    files = ruleset.files()
    setup = ruleset.setup(lambda file_hash: str(files[file_hash]))
    return game_named(ruleset.game).from_setup(json.decode(json.encode(setup)))


def legal_moves(state: State) -> list[str]:
    """Sorted, so that a check plays the same games each time."""
    if not (moves := sorted(state.legal_moves())):
        raise BrokenPromise(
            Promise.ENDS, f"seat {state.to_move} is to move, and has no legal move."
        )
    for move in moves:
        if move != move.strip() or move[:1] in "{" or " #" in move or not move.isprintable():
            raise BrokenPromise(
                Promise.LEGAL,
                f"no bot could send the move {move!r}. A move is one line that doesn't start "
                'with "{" or a space, and has no " #".',
            )
    return moves


def play_legal(state: State, move: str) -> tuple[State, Ruling]:
    try:
        return state.play(state.to_move, move)
    except Refusal as refusal:
        raise BrokenPromise(Promise.LEGAL, f'"{move}" is refused: {refusal.message}') from None


def check_move(state: State, look: bytes, ruling: Ruling, after: State, look_after: bytes) -> None:
    """`look` is how the position appeared before any move was tried in it."""
    if appearance(state) != look:
        raise BrokenPromise(
            Promise.UNCHANGED,
            "a move has changed the position before it. Is something shared between them, such "
            "as a list in the class or the module?",
        )
    again, repeated = play_legal(state, ruling.move)
    if repeated != ruling or appearance(again) != look_after:
        raise BrokenPromise(
            Promise.REPLAY, f"the last move gives two different results. {NO_RANDOM}"
        )
    if _added(state.scores, ruling.lines) != ruling.scores:
        raise BrokenPromise(Promise.SCORES, "the last ruling's lines don't add up to its scores.")
    if after.outcome and _added(ruling.scores, after.outcome.lines) != after.outcome.scores:
        raise BrokenPromise(Promise.SCORES, "the outcome's lines don't add up to its scores.")


def _added(scores: Sequence[int], lines: Sequence[ScoreLine]) -> tuple[int, ...]:
    return tuple(
        score + sum(line.points for line in lines if line.seat == seat)
        for seat, score in enumerate(scores)
    )


def check_refusals(state: State) -> None:
    _refuses(state, (state.to_move + 1) % len(state.scores), state.idle_move(), "NOT_YOUR_TURN")
    for text in set(_NONSENSE).difference(state.legal_moves()):
        _refuses(state, state.to_move, text)


def _refuses(state: State, seat: int, move: str, reason: str = "") -> None:
    try:
        state.play(seat, move)
    except Refusal as refusal:
        if reason in ("", refusal.reason):
            return
    raise BrokenPromise(
        Promise.REFUSES, f"{move!r} from seat {seat} is not refused {reason}".strip() + "."
    )


def check_in_a_bot(ruleset: Ruleset, state: State, ruling: Ruling) -> None:
    """`ruleset` is the bot's own. Where there are secrets or dice, it can know only so much."""
    view = json.decode(json.encode(state.view(ruling.seat)))
    restored = ruleset.restore(ruling.seat, list(state.scores), view)
    if sorted(restored.legal_moves()) != sorted(state.legal_moves()):
        raise BrokenPromise(
            Promise.BOTS,
            "the position that a bot rebuilds from its view has other legal moves. Do they rest "
            f"on a secret? {_PLAIN_DATA}",
        )
    if not game_named(ruleset.game).is_guarded:
        try:
            is_alike = restored.play(ruling.seat, ruling.move)[1] == ruling
        except Exception as error:
            raise BrokenPromise(
                Promise.BOTS, f"a bot that looks ahead gets {error!r}. {_PLAIN_DATA}"
            ) from None
        if not is_alike:
            raise BrokenPromise(
                Promise.BOTS, f"a bot that looks ahead gets another ruling. {_PLAIN_DATA}"
            )


def check_house_bots(ruleset: Ruleset, state: State) -> None:
    """Only the house bots that the game itself provides."""
    game = game_named(ruleset.game)
    for name in HOUSE_BOTS:
        if choose := game.house_bot(name):
            hints = game.hints_for(name)
            answer = choose(Turn.from_state(ruleset, state, time_ms=_BOT_MS, placements=hints))
            try:
                state.play(state.to_move, parse_answer(answer.encode(), ruleset)[0])
            except Refusal as refusal:
                raise BrokenPromise(
                    Promise.BOTS, f"house:{name} would forfeit: {refusal}"
                ) from None


def check_end(state: State, rulings: Sequence[Ruling]) -> None:
    outcome = state.outcome
    assert outcome is not None
    _refuses(state, 0, RESIGN, "GAME_OVER")
    first = tuple(seat for seat, rank in enumerate(outcome.ranks) if rank == 1)
    if not first or tuple(outcome.winners) != first:
        raise BrokenPromise(Promise.SCORES, "the winners are not the seats that rank first.")
    for ruling in rulings:
        if ruling.move == RESIGN and outcome.ranks[ruling.seat] != len(outcome.ranks):
            raise BrokenPromise(
                Promise.SCORES, f"seat {ruling.seat} resigned, and doesn't rank last."
            )
