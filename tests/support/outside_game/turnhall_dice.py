"""The smallest game with chance and no secrets. Put this folder on PYTHONPATH to install it.

Each turn a die is rolled. `keep` scores its top face, and `flip` its bottom one (D1).
After three turns each, the higher score wins (D2).
"""

from turnhall.gamekit import (
    RESIGN,
    BadNotation,
    Game,
    InputError,
    MoveAnalysis,
    OptionError,
    Outcome,
    Refusal,
    Ruleset,
    Ruling,
    ScoreLine,
    State,
    choose,
)

TURNS = 6
MOVES = ("keep", "flip")
UNKNOWN = "0"


class DiceState(State):
    def __init__(self, rolls, turn=0, scores=(0, 0), outcome=None):
        self.rolls, self.turn, self.scores, self.outcome = rolls, turn, scores, outcome
        self.to_move = turn % 2
        self.die = 0 if outcome else int(rolls[turn])

    def play(self, seat, move):
        if self.outcome:
            raise Refusal("GAME_OVER", "G1", "the game is over.")
        if seat != self.to_move:
            raise Refusal("NOT_YOUR_TURN", "G1", f"seat {self.to_move} is to move.")
        if move == RESIGN:
            outcome = _outcome("resigned", "G3", self.scores, [1 - seat])
            ruling = Ruling(seat, move, move, 0, "resigned", "G3", self.scores)
            return DiceState(self.rolls, self.turn, self.scores, outcome), ruling
        if move not in MOVES:
            raise BadNotation("a move is keep or flip.")
        points = self.die if move == "keep" else -self.die % 7
        scores = tuple(score + points * (each == seat) for each, score in enumerate(self.scores))
        outcome = None
        if self.turn + 1 == TURNS:
            winners = [each for each in (0, 1) if scores[each] == max(scores)]
            outcome = _outcome("all_rolled", "D2", scores, winners)
        lines = (ScoreLine(seat, points, "D1", "the die"),)
        ruling = Ruling(seat, move, move, points, "played", "D1", scores, lines)
        return DiceState(self.rolls, self.turn + 1, scores, outcome), ruling

    def view(self, seat, hints=0):
        return {"turn": self.turn, "die": self.die}

    def legal_moves(self):
        return iter(() if self.outcome else MOVES)

    def draw(self, seat):
        return f"The die shows {self.die}."

    def draws(self):
        return self.rolls[: self.turn + 1]


def _outcome(reason, rule, scores, winners):
    ranks = tuple(1 if seat in winners else 2 for seat in (0, 1))
    lead = scores[0] - scores[1]
    return Outcome(reason, rule, scores, tuple(winners), ranks, (lead, -lead))


class DiceRuleset(Ruleset):
    game = "dice"
    seat_counts = range(2, 3)
    tie = "draw"
    max_replays = 0

    def __init__(self, name):
        self.name = name

    def options(self):
        return {}

    def start(self, seats, deal):
        if seats != 2:
            raise InputError(f"dice is for 2 players, not {seats}.")
        if deal.key:
            return DiceState("".join(str(1 + choose(deal.key, "die", n, 6)) for n in range(TURNS)))
        return DiceState((deal.draws or "").ljust(TURNS, UNKNOWN))

    def setup(self, locate):
        return {"turns": TURNS}

    def notation(self, move):
        raise BadNotation("a move is keep or flip, as text.")

    def restore(self, seat, scores, view):
        rolls = f"{UNKNOWN * view['turn']}{view['die']}".ljust(TURNS, UNKNOWN)
        return DiceState(rolls, view["turn"], tuple(scores))

    def analyse(self, states, moves, seconds_left=None):
        return [
            MoveAnalysis(max(state.die, 7 - state.die) - ruling.points, exact=True)
            for state, move in zip(states, moves, strict=True)
            for ruling in [state.play(state.to_move, move)[1]]
        ]


class Dice(Game):
    name = "dice"
    title = "Keep or Flip"
    rulesets = ("dice",)
    has_chance = True

    def load(self, name, options, base, folder):
        for key in options:
            raise OptionError(key, f'unknown key "{key}". This game has no options.')
        return DiceRuleset(name)

    def from_setup(self, setup):
        return DiceRuleset("dice")


GAME = Dice()
