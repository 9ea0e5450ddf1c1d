"""Small games, most with one mistake each. The tests install this file as a package's module."""

import os
import random
import time
from typing import ClassVar

from turnhall.gamekit import Board, Option, Refusal, SimpleGame


class Count(SimpleGame):
    """Add 1 or 2. Whoever reaches the goal wins."""

    name, title = "count", "Count"
    seat_counts = range(2, 7)
    goal = Option(10, range(3, 100))
    mode = Option("Plain", ["Plain", "Wild"])
    is_loud = Option(False)
    rules_version = int(os.environ.get("COUNT_VERSION", "1"))

    def start(self):
        self.total = 0

    def moves(self, seat):
        return [1, 2]

    def play(self, seat, move):
        self.total += move
        if self.total >= self.goal:
            self.win(seat)


class Cards(SimpleGame):
    """Each puts two of three secret cards aside, and the highest card left wins."""

    name, title = "cards", "Cards"
    has_chance = True
    private, hidden = ("hands", "aside"), ("deck",)

    def start(self):
        self.deck = list(range(10, 50))
        self.shuffle(self.deck)
        self.hands = [[self.deck.pop() for _ in range(3)] for _ in range(self.seats)]
        self.aside = [[] for _ in range(self.seats)]

    def moves(self, seat):
        return [f"Bury {card}" for card in self.hands[seat]]

    def public_move(self, seat, move):
        return "Bury"

    def play(self, seat, move):
        self.hands[seat].remove(card := int(move.split()[1]))
        self.aside[seat].append(card)
        if all(len(hand) == 1 for hand in self.hands):
            self.scores = [hand[0] for hand in self.hands]
            self.end()


class Fingers(SimpleGame):
    """All show fingers at once, three times. Whoever alone shows the most scores."""

    name, title = "fingers", "Fingers"
    seat_counts = range(2, 4)

    def start(self):
        self.rounds = 0

    def moves(self, seat):
        return range(1, 4)

    def play_together(self, moves):
        self.rounds += 1
        if len(best := [seat for seat in moves if moves[seat] == max(moves.values())]) == 1:
            self.scores[best[0]] += 1
        if self.rounds == 3:
            self.end()


class Shared(Count):
    name = "shared"
    played: ClassVar = []

    def play(self, seat, move):
        self.played.append(move)
        super().play(seat, move)

    def text(self):
        return f"{len(self.played)} moves"


class OwnDice(Count):
    name = "own-dice"

    def play(self, seat, move):
        super().play(seat, random.randrange(1, 4))


class SetOrder(Count):
    name = "set-order"

    def play(self, seat, move):
        self.say("".join(set("abcdefghijklmnop")))
        super().play(seat, move)


class Fussy(Count):
    name = "fussy"

    def play(self, seat, move):
        if self.total >= 4:
            raise Refusal("NO", "G2", "not now.")
        super().play(seat, move)


class Unsendable(Count):
    name = "unsendable"

    def moves(self, seat):
        return ["up #1"]


class Endless(Count):
    name, max_moves = "endless", 30

    def play(self, seat, move):
        self.scores[seat] += move


class Stuck(Count):
    name = "stuck"

    def moves(self, seat):
        return [1] if self.total < 3 else []


class Raises(Count):
    name = "raises"

    def play(self, seat, move):
        if self.total >= 4 and not os.path.exists(os.environ.get("MENDED", "")):
            self.total //= 0
        super().play(seat, move)


class Spins(Count):
    name = "spins"

    def play(self, seat, move):
        while self.total >= 4:
            self.total += 0
        super().play(seat, move)


class Sleeps(Count):
    name = "sleeps"

    def play(self, seat, move):
        if self.total >= 4:
            time.sleep(3600)
        super().play(seat, move)


class UndeclaredDice(Count):
    name = "undeclared-dice"

    def play(self, seat, move):
        super().play(seat, self.roll())


class Sets(Count):
    name = "sets"

    def start(self):
        self.total, self.seen = 0, None

    def play(self, seat, move):
        self.seen = self.seen or set()
        self.seen.add(move)
        super().play(seat, move)


class Shadows(Count):
    name = "shadows"

    def start(self):
        self.moves = []


class Fractions(Count):
    name = "fractions"

    def play(self, seat, move):
        self.scores[seat] += 0.5


class OffTheBoard(Count):
    name = "off-the-board"

    def picture(self):
        board = Board(5, 1)
        board.put(self.total, 0, 0)
        return board


class CopiesACard(Cards):
    name = "copies-a-card"

    def play(self, seat, move):
        super().play(seat, move)
        self.last = self.aside[seat][-1]


class MeansToCopy(CopiesACard):
    name, may_reveal = "means-to-copy", ("last",)


class NamesTheCard(Cards):
    name = "names-the-card"

    def public_move(self, seat, move):
        return move


class SaysTheCard(Cards):
    name = "says-the-card"

    def play(self, seat, move):
        super().play(seat, move)
        self.say(f"kept {self.hands[seat][0]} and more")


class HidesNothing(Cards):
    name = "hides-nothing"

    def hide(self, seat):
        pass


class Peeks(Cards):
    name = "peeks"

    def moves(self, seat):
        return super().moves(seat)[: 1 if self.hands[1 - seat][0] else 3]


class SaysTheNextCard(Cards):
    name = "says-the-next-card"

    def play(self, seat, move):
        super().play(seat, move)
        self.say(f"next {self.deck[-1]}")


class OpenDeck(Cards):
    name, hidden = "open-deck", ()


class BadHouseBot(Count):
    name, house_bots = "bad-house-bot", {"strong": lambda turn: 3}


class NoTwins(Cards):
    name = "no-twins"

    def play(self, seat, move):
        assert len(set(self.deck)) == len(self.deck)
        super().play(seat, move)


def slip(name, base=Count, **members):
    globals()[name] = type(name, (base,), {"name": name, **members})


slip("comma", Cards, private="hands")
slip("init", __init__=lambda self: None)
slip("wins-list", play=lambda self, seat, move: self.win([seat]))
slip("ends-seat", play=lambda self, seat, move: self.end(seat))
slip("no-moves", moves=lambda self, seat: None)
slip("no-text", text=lambda self: None)
slip("no-board", picture=lambda self: [[]])
slip("by-number", start=lambda self: setattr(self, "bids", {0: 1}))
slip("an-object", start=lambda self: setattr(self, "bids", random.Random()))
slip("by-dict", private=["bids"], start=lambda self: setattr(self, "bids", {"a": 1, "b": 2}))


GAMES = {
    rules.name: f"sample_games:{rules.__name__}"
    for rules in list(globals().values())
    if isinstance(rules, type) and issubclass(rules, SimpleGame) and rules is not SimpleGame
}
