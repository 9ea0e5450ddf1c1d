"""Two players take turns to drop a disc into a column. The first with four in a line wins.

A line runs across, down or along a diagonal. If the board fills up first, the game is drawn.

A move is the number of a column that has room, counted from 1 on the left.
"""

from turnhall.gamekit import Board, Option, SimpleGame

DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1)]


class ConnectFour(SimpleGame):
    name = "connect4"
    title = "Connect Four"

    width = Option(7, range(4, 13), "Columns")
    height = Option(6, range(4, 13), "Rows")

    def start(self) -> None:
        # Each column lists the seats of its discs, from the bottom up.
        self.columns: list[list[int]] = [[] for _ in range(self.width)]

    def moves(self, seat: int) -> list[int]:
        return [x + 1 for x, column in enumerate(self.columns) if len(column) < self.height]

    def play(self, seat: int, move: int) -> None:
        x, y = move - 1, len(self.columns[move - 1])
        self.columns[x].append(seat)
        for dx, dy in DIRECTIONS:
            if 1 + self.run(seat, x, y, dx, dy) + self.run(seat, x, y, -dx, -dy) >= 4:
                self.win(seat, reason="four in a line")
                return
        if not self.moves(seat):
            self.end("board full")

    def run(self, seat: int, x: int, y: int, dx: int, dy: int) -> int:
        """How many of the seat's discs follow (x, y) in one direction."""
        x, y = x + dx, y + dy
        if 0 <= x < self.width and 0 <= y < len(self.columns[x]) and self.columns[x][y] == seat:
            return 1 + self.run(seat, x, y, dx, dy)
        return 0

    def picture(self) -> Board:
        board = Board(range(1, self.width + 1), self.height, style="holes")
        for x, column in enumerate(self.columns):
            for y, seat in enumerate(column):
                board.put(x, self.height - 1 - y, seat)
            for y in range(self.height):
                board.click(x + 1, (x, y))
        return board
