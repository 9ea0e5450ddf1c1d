"""A `SimpleGame` with what the referee keeps beside it. It is changed in place, and copied."""

from typing import Any, Self

from turnhall.gamekit.rules import RESIGN, BrokenGame, Json, Outcome
from turnhall.gamekit.simple.chance import Chance
from turnhall.gamekit.simple.rules import PLAIN_DATA, SimpleGame, copied, overrides

UNSEEN = "?"
_REFEREE_KEYS = ("to_move", "move_count", "dropped_out", "last_choices")


class MutableState:
    __slots__ = ("choices", "dropped_out", "first_chooser", "game", "last_choices", "move_count")

    def __init__(self, rules: type[SimpleGame], seats: int, chance: Chance) -> None:
        self.game = game = object.__new__(rules)
        game.seats, game.scores, game._chance = seats, [0] * seats, chance
        game._ending, game._notes = None, []
        game.to_move = 0 if overrides(rules, "play") else list(range(seats))
        self.move_count = 0
        self.dropped_out: tuple[int, ...] = ()
        self.choices: dict[int, Any] = {}
        """Of the seats that move together, those that have chosen."""
        self.last_choices: tuple[str | None, ...] = ()
        self.first_chooser = 0
        """Choosers are asked from this seat on, so that a bot is to move in its own position."""

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.game, twin.move_count = self.game.copy(), self.move_count
        twin.dropped_out, twin.last_choices = self.dropped_out, self.last_choices
        twin.choices, twin.first_chooser = self.choices, self.first_chooser
        return twin

    def seat_to_move(self) -> int:
        to_move, seats = self.game.to_move, self.game.seats
        if isinstance(to_move, list) and to_move:
            to_move = self._next_chooser(to_move)
        if not (isinstance(to_move, int) and 0 <= to_move < seats):
            raise BrokenGame(f"to_move is {to_move!r}, and the seats are 0 to {seats - 1}.")
        return to_move

    def _next_chooser(self, seats: list[int]) -> int:
        waiting = (seat for seat in seats if seat not in self.choices)
        return min(waiting, key=lambda seat: (seat < self.first_chooser, seat))

    def moves(self, seat: int) -> dict[str, Any]:
        """The legal moves, by their notation."""
        moves = {str(move): move for move in self.game.moves(seat) or ()}
        if not moves:
            raise BrokenGame(
                f"seat {seat} has no moves. Return a list from moves(), or end the game."
            )
        if RESIGN in moves:
            raise BrokenGame(f'"{RESIGN}" is the referee\'s move. Call yours something else.')
        return moves

    def make(self, seat: int, move: Any) -> str:
        """Return the move as the others are told it."""
        game, told = self.game, str(self.game.public_move(seat, move))
        self.move_count += 1
        if not isinstance(game.to_move, list):
            game.to_move = (seat + 1) % game.seats
            game.play(seat, move)
            return told
        self.choices = self.choices | {seat: move}
        if self.choices.keys() != set(game.to_move):
            return UNSEEN
        self._reveal_choices()
        return told

    def _reveal_choices(self) -> None:
        game, choices, self.choices = self.game, self.choices, {}
        self.last_choices = tuple(
            str(game.public_move(each, choices[each])) if each in choices else None
            for each in range(game.seats)
        )
        if any(each not in (None, UNSEEN) for each in self.last_choices):
            game.say(" · ".join(each or "-" for each in self.last_choices))
        game.play_together(dict(sorted(choices.items())))

    def outcome(self) -> Outcome | None:
        game, dropped_out = self.game, self.dropped_out
        if len(dropped_out) == game.seats - 1:
            return self._ranked("resigned", "G3", game.scores)
        if game._ending:
            reason, by = game._ending
            # An empty reason would read as an unfinished game.
            return self._ranked("_".join(reason.split()) or "finished", "G4", by or game.scores)
        if self.move_count >= game.max_moves:
            return self._ranked("move_limit", "G5", game.scores)
        return None

    def _ranked(self, reason: str, rule: str, values: Any) -> Outcome:
        scores, dropped_out = tuple(self.game.scores), self.dropped_out
        seats = range(len(scores))
        merits = [
            (False, dropped_out.index(seat)) if seat in dropped_out else (True, values[seat])
            for seat in seats
        ]
        best_first = sorted(merits, reverse=True)
        ranks = tuple([1 + best_first.index(merit) for merit in merits])
        leads = [scores[seat] - max(scores[:seat] + scores[seat + 1 :]) for seat in seats]
        spreads = tuple(min(leads[s], -1) if s in dropped_out else leads[s] for s in seats)
        winners = tuple(seat for seat in seats if ranks[seat] == 1)
        return Outcome(reason, rule, scores, winners, ranks, spreads)

    def seen_by(self, seat: int | None) -> SimpleGame:
        seen = self.game.copy()
        seen.hide(seat)
        return seen

    def view(self, seat: int | None) -> Json:
        game, to_move = self.game, self.game.to_move
        is_open = type(game).hide is SimpleGame.hide and not (game.private or game.hidden)
        view = copied(game.__dict__) if is_open else vars(self.seen_by(seat))
        view["to_move"] = to_move.copy() if isinstance(to_move, list) else to_move
        view["move_count"], view["dropped_out"] = self.move_count, [*self.dropped_out]
        view["last_choices"] = [*self.last_choices]
        return view

    def restore(self, seat: int, view: Json) -> None:
        game, self.first_chooser = self.game, seat
        vars(game).update((key, value) for key, value in view.items() if key not in _REFEREE_KEYS)
        game.to_move, self.move_count = view["to_move"], view["move_count"]
        self.dropped_out, self.last_choices = tuple(view["dropped_out"]), (*view["last_choices"],)

    def check_attributes(self) -> None:
        game = self.game
        for name in game.private:
            if not isinstance(held := getattr(game, name, None), list) or len(held) != game.seats:
                raise BrokenGame(f"self.{name} is private, so it must list an item for each seat.")
        for name, value in vars(self.game).items():
            if name in _REFEREE_KEYS or hasattr(SimpleGame, name):
                raise BrokenGame(f"SimpleGame has a use of its own for self.{name}. Rename yours.")
            if not _survives_json(copied({name: value})[name]):
                raise BrokenGame(f"self.{name} would reach a bot as something else. {PLAIN_DATA}")


def _survives_json(value: object) -> bool:
    """A tuple comes back as a list, which seldom matters."""
    if isinstance(value, dict):
        return all(isinstance(key, str) and _survives_json(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_survives_json, value))
    return isinstance(value, str | int | float | None)
