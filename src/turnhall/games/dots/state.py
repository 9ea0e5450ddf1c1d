"""A position of Dots and Boxes. Workers and the referee call `play` on every move."""

from collections.abc import Iterator
from typing import final

from turnhall.gamekit import Json, Outcome, Refusal, Ruling, ScoreLine, State
from turnhall.games.dots.board import Grid, Line, dot_name, line_name
from turnhall.games.dots.notation import read_line, squeezed

OPEN_BOX = "."


@final
class DotsState(State):
    """`free` is the set of lines not yet drawn, as a mask of `Line.bit`."""

    __slots__ = ("_boxes", "_free_names", "_trim", "board", "free", "outcome", "scores", "to_move")

    def __init__(
        self,
        board: Grid,
        trim: bool,
        free: int,
        free_names: list[str],
        boxes: str,
        scores: tuple[int, ...],
        to_move: int,
        outcome: Outcome | None = None,
    ) -> None:
        self.board = board
        self._trim = trim
        self.free = free
        # Kept beside the mask, since deleting one name is far cheaper than listing them anew.
        self._free_names = free_names
        self._boxes = boxes
        self.scores = scores
        self.to_move = to_move
        self.outcome = outcome

    def play(self, seat: int, move: str) -> tuple["DotsState", Ruling]:
        if self.outcome is not None:
            raise Refusal("GAME_OVER", "G1", "the game is over.")
        if seat != self.to_move:
            raise Refusal("NOT_YOUR_TURN", "G1", "it is another player's turn.")
        board, free = self.board, self.free
        line = board.line_named.get(move)
        if line is None or not free & line.bit:
            if squeezed(move) == "resign":
                return self._resign()
            line = read_line(board, free, move, trim=self._trim)
        free ^= line.bit
        names = self._free_names.copy()
        del names[(free & line.earlier).bit_count()]
        for box in line.boxes:
            if not free & box.sides:
                return self._close_boxes(line, free, names)
        name, scores = line.name, self.scores
        return (
            DotsState(board, self._trim, free, names, self._boxes, scores, 1 - seat),
            Ruling(seat, name, name, 0, "played", "D5", scores, (), line.marks[seat]),
        )

    def _close_boxes(self, line: Line, free: int, names: list[str]) -> tuple["DotsState", Ruling]:
        seat, boxes, marks = self.to_move, self._boxes, line.marks[self.to_move]
        owner = "01"[seat]
        lines: tuple[ScoreLine, ...] = ()
        for box in line.boxes:
            if not free & box.sides:
                boxes = f"{boxes[: box.index]}{owner}{boxes[box.index + 1 :]}"
                marks += box.marks[seat]
                lines += (box.scored[seat][len(lines)],)
        points, rule = len(lines), lines[-1].rule
        first, second = self.scores
        scores = (first, second + points) if seat else (first + points, second)
        outcome = None if free else full_board_outcome(scores)
        return (
            DotsState(self.board, self._trim, free, names, boxes, scores, seat, outcome),
            Ruling(seat, line.name, line.name, points, "played", rule, scores, lines, marks),
        )

    def _resign(self) -> tuple["DotsState", Ruling]:
        seat, scores = self.to_move, self.scores
        lead = scores[seat] - scores[1 - seat]
        spreads = [-lead, -lead]
        spreads[seat] = lead - (len(self.board.boxes) - sum(scores))
        outcome = Outcome(
            "resigned", "G3", scores, (1 - seat,), (1, 2) if seat else (2, 1), tuple(spreads)
        )
        state = DotsState(
            self.board, self._trim, self.free, self._free_names, self._boxes, scores, seat, outcome
        )
        return state, Ruling(seat, "resign", "resign", 0, "resigned", "G3", scores)

    def view(self, seat: int | None, hints: int = 0) -> Json:
        return {"free": self._free_names.copy(), "boxes": self._boxes}

    def legal_moves(self) -> Iterator[str]:
        return iter(self._free_names if self.outcome is None else ())

    def draw(self, seat: int | None) -> str:
        rows, cols = self.board.rows, self.board.cols
        free = set(self._free_names)

        def stroke(row: int, col: int, down: int, ink: str) -> str:
            is_free = line_name((row, col), (row + down, col + 1 - down)) in free
            return " " * len(ink) if is_free else ink

        picture = ["   " + "   ".join(dot_name((0, col))[0] for col in range(cols))]
        for row in range(rows):
            across = "".join(stroke(row, col, 0, "---") + "+" for col in range(cols - 1))
            picture.append(f"{row + 1:2} +{across}")
            if row < rows - 1:
                owners = self._boxes[row * (cols - 1) :][: cols - 1].replace(OPEN_BOX, " ") + " "
                cells = (f"{stroke(row, col, 1, '|')} {owners[col]} " for col in range(cols))
                picture.append(f"   {''.join(cells)}".rstrip())
        return "\n".join(picture)


def full_board_outcome(scores: tuple[int, ...]) -> Outcome:
    lead = scores[0] - scores[1]
    winners = (0,) if lead > 0 else (1,) if lead < 0 else (0, 1)
    ranks = (1 + (lead < 0), 1 + (lead > 0))
    return Outcome("board_full", "D7", scores, winners, ranks, (lead, -lead))
