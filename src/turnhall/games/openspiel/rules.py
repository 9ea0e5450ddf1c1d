"""Any game of OpenSpiel's, as a `SimpleGame`."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any, ClassVar, NamedTuple, Self

from turnhall.gamekit import Board, SimpleGame, choose
from turnhall.games.openspiel import engine

_TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_MAX_STEPS_PER_GUESS = 2000
_HIDDEN = "Hidden until the game is over."


class _Action(NamedTuple):
    number: int
    text: str

    def __str__(self) -> str:
        return self.text


class SpielGame(SimpleGame):
    """OpenSpiel only ever gets an action of its own listing: others can end the process.

    A referee's position is `_state` alone. The attributes are set by `hide`, for a bot.
    """

    member: ClassVar[str]
    parameters: ClassVar[dict[str, Any]]
    """The defaults, by option."""
    spiel: ClassVar[Any]
    is_secret: ClassVar[bool]

    __slots__ = ("_state",)

    observation: str
    actions: list[int]
    """In the order of `turn.legal`."""
    history: list[int]
    """Without secrets: every action so far, chance's too."""
    action_texts: list[str]
    own_actions: list[list[int]]
    """With secrets: by seat, and a seat sees only its own."""

    @classmethod
    def options(cls) -> dict[str, Any]:
        return {key: getattr(cls, key) for key in cls.parameters}

    @classmethod
    def check_options(cls) -> None:
        if changed := {k: v for k, v in cls.options().items() if v != cls.parameters[k]}:
            from turnhall.games.openspiel.vetting import vet

            vet(cls.member, tuple(changed.items()))

    @classmethod
    def prepare(cls) -> None:
        cls.spiel = spiel = engine.load(cls.member, cls.options())
        cls.is_secret, cls.seat_counts = engine.has_secrets(spiel), (spiel.num_players(),)
        cls.max_moves = max(SimpleGame.max_moves, spiel.max_game_length() * spiel.num_players())

    @property
    def state(self) -> Any:
        """None in a seat's view of a game with secrets."""
        if not hasattr(self, "_state"):
            self._state = None if self.is_secret else self.spiel.new_initial_state()
            for _ in () if self.is_secret else engine.steps(self._state, self.history):
                pass
        return self._state

    def copy(self) -> Self:
        twin = super().copy()
        twin._state = self.state and self.state.clone()
        return twin

    def start(self) -> None:
        self._state = self.spiel.new_initial_state()
        if self.is_secret:
            self.own_actions = [[] for _ in range(self.seats)]
        self._advance()

    def moves(self, seat: int) -> list[_Action]:
        if (state := self.state) is None:
            return list(map(_Action, self.actions, self.action_texts))
        numbers = state.legal_actions(seat)
        texts = [" ".join(state.action_to_string(seat, number).split()) for number in numbers]
        return list(map(_Action, numbers, texts))

    def play(self, seat: int, move: _Action) -> None:
        self.play_together({seat: move})

    def play_together(self, moves: dict[int, _Action]) -> None:
        if self.state is None:
            raise ValueError("a position with secrets can be played on only after `guess`.")
        engine.apply(self.state, {seat: move.number for seat, move in moves.items()})
        for seat, move in moves.items() if self.is_secret else ():
            self.own_actions[seat].append(move.number)
        self._advance()

    def _advance(self) -> None:
        engine.pass_chance(state := self.state, self.pick)
        if not state.is_terminal():
            movers = engine.movers(state)
            self.to_move = movers if state.is_simultaneous_node() else movers[0]
            return
        # Three seats or more share one point in fractions, and a score is a whole number.
        scale = 100 if self.seats > 2 and self.spiel.max_utility() <= 1 else 1
        self.scores = [round(scale * each) for each in state.returns()]
        self.end(by=state.returns())

    def public_move(self, seat: int, move: _Action) -> object:
        return "?" if self.is_secret else move

    def hide(self, seat: int | None) -> None:
        if (state := self.state) is None:
            return
        is_to_move = not state.is_terminal() and seat in engine.movers(state)
        self.actions = state.legal_actions(seat) if is_to_move else []
        self.observation = "" if seat is None else engine.observation(state, seat)
        if not self.is_secret:
            self.history = state.history()
            return
        moves = self.moves(seat) if seat is not None and is_to_move else []
        self.action_texts = [move.text for move in moves]
        self.own_actions = [own if s == seat else [] for s, own in enumerate(self.own_actions)]
        self._state = None

    def guess(self, seat: int, key: bytes) -> bool:
        """Try random histories that keep the seat's own actions, until one gives what it sees."""
        draws, steps = count(), 0

        def pick(actions: Sequence[int], _: Sequence[float] | None) -> int:
            return actions[choose(key, "past", next(draws), len(actions))]

        while self.state is None and steps < _MAX_STEPS_PER_GUESS:
            state = self._random_history(seat, pick)
            steps += 1 + len(state.history())
            is_alike = not state.is_terminal() and seat in engine.movers(state)
            is_alike = is_alike and state.legal_actions(seat) == self.actions
            if is_alike and engine.observation(state, seat) == self.observation:
                self._state = state
        return self.state is not None

    def _random_history(self, seat: int, pick: engine.Pick) -> Any:
        state, own = self.spiel.new_initial_state(), iter(self.own_actions[seat])
        engine.pass_chance(state, pick)
        while not state.is_terminal():
            actions = {each: pick(state.legal_actions(each), None) for each in engine.movers(state)}
            if seat in actions:
                actions[seat] = next(own, -1)
                if actions[seat] not in state.legal_actions(seat):
                    break
            engine.apply(state, actions)
            engine.pass_chance(state, pick)
        return state

    def text(self) -> str:
        if (state := self.state) is None:
            text = self.observation or _HIDDEN
        else:
            # Chess gives only its FEN as text, and a board here.
            text = state.debug_string() if self.member == "chess" else str(state)
        return _TERMINAL_COLOURS.sub("", text).strip("\n")

    def picture(self) -> Board | None:
        from turnhall.games.openspiel.boards import BOARDS

        return BOARDS[self.member](self.state) if self.member in BOARDS else None
