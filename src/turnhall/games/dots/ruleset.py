"""The Dots and Boxes ruleset."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from turnhall.gamekit import (
    BadNotation,
    Countdown,
    Deal,
    InputError,
    Json,
    MoveAnalysis,
    OptionError,
    Ruleset,
    State,
    choose,
    suggestion,
)
from turnhall.games.dots.board import board_of, is_safe
from turnhall.games.dots.state import OPEN_BOX, DotsState, full_board_outcome

Keyword = TypeVar("Keyword", bound=str)

_DEFAULTS: Json = {"size": "5x5", "long_lines": "trim", "tie": "draw", "max_replays": 3}
_TIES: tuple[Literal["draw", "replay"], ...] = ("draw", "replay")
_SIDES = range(2, 27)
_MAX_REPLAYS = 100


class DotsRuleset(Ruleset):
    game = "dots"
    lists_legal_moves = False
    seat_counts = range(2, 3)

    def __init__(self, name: str, options: Json) -> None:
        for key in options:
            if key not in _DEFAULTS:
                hint = suggestion(key[:60], _DEFAULTS) or f" Dots has: {', '.join(_DEFAULTS)}."
                raise OptionError(key, f'unknown key "{key[:60]}".{hint}')
        options = _DEFAULTS | options
        self.name = name
        self.board = board_of(*_read_size(options["size"]))
        self.long_lines = _read_keyword(options, "long_lines", ("trim", "refuse"))
        self.tie = _read_keyword(options, "tie", _TIES)
        self.max_replays = options["max_replays"]
        if type(self.max_replays) is not int or not 0 <= self.max_replays <= _MAX_REPLAYS:
            raise OptionError(
                "max_replays", f"max_replays must be a whole number from 0 to {_MAX_REPLAYS}."
            )
        self._first = self.restore(0, (0, 0), {"free": self.board.line_named})

    def options(self) -> Json:
        return {
            "size": f"{self.board.rows}x{self.board.cols}",
            "long_lines": self.long_lines,
            "tie": self.tie,
            "max_replays": self.max_replays,
        }

    def start(self, seats: int, deal: Deal) -> DotsState:
        if seats != 2:
            raise InputError(f"Dots and Boxes is for 2 players, not {seats}.")
        return self._first

    def setup(self, locate: Callable[[str], str]) -> Json:
        return {"rows": self.board.rows, "cols": self.board.cols, "long_lines": self.long_lines}

    def notation(self, move: Json) -> str:
        line, resigns = move.get("line"), move.get("resign")
        if isinstance(line, str) and not resigns:
            return line
        if resigns is True and not line:
            return "resign"
        raise BadNotation('a move in JSON is {"line": "a1-b1"} or {"resign": true}.')

    def restore(self, seat: int, scores: Sequence[int], view: Json) -> DotsState:
        board, names, totals = self.board, list(view["free"]), tuple(scores)
        free = sum([board.line_named[name].bit for name in names])
        boxes = view.get("boxes") or OPEN_BOX * len(board.boxes)
        outcome = None if free else full_board_outcome(totals)
        return DotsState(
            board, self.long_lines == "trim", free, names, boxes, totals, seat, outcome
        )

    def analyse(
        self, states: Sequence[State], moves: Sequence[str], seconds_left: Countdown | None = None
    ) -> list[MoveAnalysis]:
        # Bots and referees load the rules too, and have no use for the solver.
        from turnhall.games.dots.analysis import analyse_game

        own = [state for state in states if isinstance(state, DotsState)]
        is_late = (lambda: seconds_left() <= 0) if seconds_left else None
        return analyse_game(own, moves, is_late=is_late)

    def opening(self, length: int, key: bytes, seats: int = 2) -> list[str]:
        free = self.board.all_lines
        safe = list(self.board.lines)
        moves: list[str] = []
        while safe and len(moves) < length:
            chosen = safe.pop(choose(key, "opening", len(moves), len(safe)))
            moves.append(chosen.name)
            free ^= chosen.bit
            for box in chosen.boxes:
                safe = [line for line in safe if not line.bit & box.sides or is_safe(line, free)]
        return moves


def _read_size(value: object) -> tuple[int, int]:
    text = "".join(value.split()).lower() if isinstance(value, str) else ""
    match = re.fullmatch(r"([0-9]{1,9})[x×х✕*]([0-9]{1,9})", text)
    if match is None:
        raise OptionError(
            "size", f'size is "{str(value)[:40]}". Write rows by columns of dots, as in "5x5".'
        )
    rows, cols = int(match[1]), int(match[2])
    if rows not in _SIDES or cols not in _SIDES:
        raise OptionError("size", f"size is {rows}x{cols}. It counts dots, from 2x2 to 26x26.")
    return rows, cols


def _read_keyword(options: Json, key: str, choices: Sequence[Keyword]) -> Keyword:
    given = str(options[key])[:40]
    for choice in choices:
        if given.strip().lower() == choice:
            return choice
    raise OptionError(key, f'{key} must be "{choices[0]}" or "{choices[1]}", not "{given}".')
