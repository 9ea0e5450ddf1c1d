"""A `SimpleGame` with its options, as a `Ruleset`."""

from collections.abc import Callable, Sequence

from turnhall.errors import InputError
from turnhall.gamekit.rules import BadNotation, BrokenGame, Deal, Json, Ruleset, choose
from turnhall.gamekit.simple.chance import Chance, MissingDraw
from turnhall.gamekit.simple.mutable import MutableState
from turnhall.gamekit.simple.options import TIE_OPTIONS, Option, read_options
from turnhall.gamekit.simple.rules import SimpleGame
from turnhall.gamekit.simple.state import SimpleState

_SEAT_COUNTS = range(2, 7)


def options_of(rules: type[SimpleGame]) -> dict[str, Option]:
    names = dict.fromkeys(name for base in reversed(rules.__mro__) for name in vars(base))
    return {name: each for name in names if isinstance(each := getattr(rules, name), Option)}


class SimpleRuleset(Ruleset):
    def __init__(self, rules: type[SimpleGame], name: str, given: Json, *, checked: bool) -> None:
        """A bot passes `checked=False`, since the referee has already checked its options."""
        self._options = read_options(options_of(rules) | TIE_OPTIONS, given)
        self.game, self.name = rules.name, name
        self.tie, self.max_replays = self._options["tie"], self._options["max_replays"]
        # A subclass, so that an option reads as a plain attribute.
        self._rules: type[SimpleGame] = type(rules.__name__, (rules,), self.setup(str))
        if checked:
            self._rules.check_options()
        self._rules.prepare()
        counts = self._rules.seat_counts
        self.seat_counts = range(min(counts), max(counts) + 1)
        if list(counts) != list(self.seat_counts) or not set(counts) <= set(_SEAT_COUNTS):
            raise BrokenGame(f"seat_counts is {counts}. It must be a range within 2 to 6.")

    def options(self) -> Json:
        return dict(self._options)

    def start(self, seats: int, deal: Deal) -> SimpleState:
        self.check_seats(seats)
        mutable = MutableState(self._rules, seats, Chance.of(deal))
        try:
            mutable.game.start()
        except MissingDraw as error:
            raise InputError(str(error)) from None
        mutable.check_attributes()
        if mutable.outcome():
            raise BrokenGame("the game is over before its first move.")
        return SimpleState(mutable)

    def setup(self, locate: Callable[[str], str]) -> Json:
        return {key: value for key, value in self._options.items() if key not in TIE_OPTIONS}

    def notation(self, move: Json) -> str:
        raise BadNotation("give the move as text.")

    def restore(self, seat: int, scores: Sequence[int], view: Json) -> SimpleState:
        # The true dice are unknown, so looking ahead rolls others.
        mutable = MutableState(self._rules, len(scores), Chance(b"lookahead"))
        mutable.game.scores = list(scores)
        mutable.restore(seat, view)
        return SimpleState(mutable, has_gaps=True)

    def opening(self, length: int, key: bytes, seats: int = 2) -> list[str]:
        """It stops short of a position in which one move ends the game."""
        if self._rules.has_chance or not length:
            return []
        state, moves = self.start(seats, Deal()), list[str]()
        while len(moves) < length:
            legal = sorted(state.legal_moves())
            move = legal[choose(key, "opening", len(moves), len(legal))]
            state = state.play(state.to_move, move)[0]
            replies = (state.play(state.to_move, reply)[0] for reply in state.legal_moves())
            if state.outcome or any(after.outcome for after in replies):
                break
            moves.append(move)
        return moves
