"""Two players take turns to drop a disc into a column. The first with four in a line wins.

A line runs across, down or along a diagonal. If the board fills up first, the game is drawn.

A move is the number of a column that has room, counted from 1 on the left.
"""

from turnhall.gamekit import Board, Option, SimpleGame

DISCS = "xo"


class ConnectFour(SimpleGame):
    name = "connect4"
    title = "Connect Four"

    width = Option(7, range(4, 13), "Columns")
    height = Option(6, range(4, 13), "Rows")

    def start(self) -> None:
        # Each column's discs from the bottom up, such as "xxo".
        self.columns = [""] * self.width

    def moves(self, seat: int) -> list[int]:
        return [x + 1 for x, column in enumerate(self.columns) if len(column) < self.height]

    def play(self, seat: int, move: int) -> None:
        self.columns[move - 1] += DISCS[seat]
        if self.has_line(move - 1):
            self.win(seat, reason="four in a line")
        elif len("".join(self.columns)) == self.width * self.height:
            self.end("board full")

    def has_line(self, x: int) -> bool:
        """Whether the top disc of a column is one of four in a line."""
        # With the columns end to end and a gap after each, a line is every nth letter.
        across = self.height + 1
        cells = "".join([column.ljust(across) for column in self.columns])
        top = x * across + len(self.columns[x]) - 1
        steps = (1, across - 1, across, across + 1)
        return cells[top] * 4 in " ".join([cells[top % step :: step] for step in steps])

    def picture(self) -> Board:
        board = Board(range(1, self.width + 1), self.height, style="holes")
        for x, column in enumerate(self.columns):
            for y, disc in enumerate(column):
                board.put(x, self.height - 1 - y, DISCS.index(disc))
            for y in range(self.height):
                board.click(x + 1, (x, y))
        return board
