"""Plays a bot that is written as an OpenSpiel `Bot`. It needs the extra `turnhall[openspiel]`.

from turnhall.sdk.openspiel import run_bot

run_bot(lambda game, seat: MyBot(game, seat))
"""

from collections.abc import Callable
from typing import Any

from turnhall.games.openspiel import engine
from turnhall.sdk import Match, Turn, run

__all__ = ["run_bot"]

MakeBot = Callable[[Any, int], Any]
"""From a `pyspiel.Game` and a seat to a `pyspiel.Bot`."""


class SeatState:
    """Stands for a `pyspiel.State` in a game with secrets, and answers what the seat may ask."""

    def __init__(self, game: Any, turn: Turn) -> None:
        self._game, self._turn = game, turn

    def get_game(self) -> Any:
        return self._game

    def current_player(self) -> int:
        return self._turn.seat

    def is_terminal(self) -> bool:
        return False

    is_chance_node = is_simultaneous_node = is_terminal

    def legal_actions(self, player: int | None = None) -> list[int]:
        return list(self._turn.view["actions"]) if player in (None, self._turn.seat) else []

    def action_to_string(self, *player_and_action: int) -> str:
        return self._turn.legal_moves()[self.legal_actions().index(player_and_action[-1])]

    def observation_string(self, player: int | None = None) -> str:
        return str(self._turn.view["observation"])

    def information_state_string(self, player: int | None = None) -> str:
        """Only in a game that has no observation: a seat is told one of the two."""
        if engine.tells_observation(self._game):
            raise NotImplementedError("in this game a seat is told observation_string() alone.")
        return self.observation_string()


class _Adapter:
    def __init__(self, make_bot: MakeBot) -> None:
        self._make_bot = make_bot

    def start(self, match: Match) -> None:
        self._game = engine.load(match.ruleset.game.partition(":")[2], match.setup)
        self._state = self._game.new_initial_state()
        self._bot = self._make_bot(self._game, match.seat)

    def choose(self, turn: Turn) -> str:
        if "history" in turn.view:
            self._catch_up(turn)
            action = self._bot.step(self._state.clone())
        else:
            action = self._bot.step(SeatState(self._game, turn))
        if action not in turn.view["actions"]:
            raise ValueError(f"the bot chose {action}, which is not in {turn.view['actions']}.")
        place: int = turn.view["actions"].index(action)
        return turn.legal_moves()[place]

    def _catch_up(self, turn: Turn) -> None:
        state = self._state
        for actions in engine.steps(state, turn.view["history"][len(state.history()) :]):
            if not state.is_simultaneous_node() and state.current_player() != turn.seat:
                self._bot.inform_action(state, state.current_player(), actions[0])


def run_bot(make_bot: MakeBot) -> None:
    """Play games until the input ends. A bot is made for each, on the start-up clock."""
    adapter = _Adapter(make_bot)
    run(adapter.choose, on_start=adapter.start)
