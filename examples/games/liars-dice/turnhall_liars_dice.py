"""Everyone rolls dice in secret, and then bids on what the whole table holds, or calls a bluff.

## Bidding

The bid `3x5` claims that at least three of all the dice show a five. No face is wild. Each bid must
be higher than the last: more dice, or as many of a higher face.

## Calling

Instead of bidding you may `call` the last bid. The dice are shown, and whoever was wrong loses one.
Everyone rolls again, and the loser bids first, if they have dice left.

## The end

Your score is the number of dice that you have left. With none you are out. The last player wins.
"""

from turnhall.gamekit import Board, Option, SimpleGame


class LiarsDice(SimpleGame):
    name = "liars-dice"
    title = "Liar's Dice"
    seat_counts = range(2, 7)
    has_chance = True
    private = ("cups",)

    dice = Option(3, range(1, 6), "Dice for each player")

    def start(self) -> None:
        self.scores = [self.dice] * self.seats
        self.roll_cups()

    def roll_cups(self) -> None:
        self.cups = [sorted(self.roll(6) for _ in range(count)) for count in self.scores]
        self.bid, self.bidder = [0, 6], 0

    def moves(self, seat: int) -> list[str]:
        bids = [[count, face] for count in range(1, sum(self.scores) + 1) for face in range(1, 7)]
        higher = [f"{count}x{face}" for count, face in bids if [count, face] > self.bid]
        return ["call", *higher] if self.bid[0] else higher

    def play(self, seat: int, move: str) -> None:
        if move != "call":
            self.bid, self.bidder = [int(number) for number in move.split("x")], seat
            self.pass_to(seat + 1)
            return
        count, face = self.bid
        found = sum(cup.count(face) for cup in self.cups)
        self.say(" | ".join(" ".join(map(str, cup)) for cup in self.cups if cup))
        loser = seat if found >= count else self.bidder
        self.scores[loser] -= 1
        if sum(map(bool, self.scores)) == 1:
            self.end("out of dice")
            return
        self.pass_to(loser)
        self.roll_cups()

    def pass_to(self, seat: int) -> None:
        while not self.scores[seat % self.seats]:
            seat += 1
        self.to_move = seat % self.seats

    def picture(self) -> Board:
        board = Board(7, self.seats + 1, style="plain")
        for seat, cup in enumerate(self.cups):
            board.put(0, seat, seat, shape="name")
            for x, face in enumerate(cup, 2):
                board.put(x, seat, seat, face, shape="die")
        if self.bid[0]:
            board.put(2, self.seats, text=f"{self.bid[0]} ×", shape="label")
            board.put(3, self.seats, text=self.bid[1], shape="die")
        return board
