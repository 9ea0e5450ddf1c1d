"""Dots and Boxes as a PettingZoo AEC environment, refereed by the rules library.

An action is a line's place in board order, the order of `turn.dots.free` on an empty board.
"""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from turnhall.gamekit import Deal
from turnhall.games.dots.ruleset import DotsRuleset

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError("this needs the extra: pip install 'turnhall[pettingzoo]'") from error

Observation = dict[str, NDArray[np.int8]]

_AGENTS = ("player_0", "player_1")


def env(size: str = "5x5", render_mode: str | None = None) -> Any:
    """The environment, wrapped so that calls out of order raise."""
    return OrderEnforcingWrapper(DotsEnv(size, render_mode))


class DotsEnv(AECEnv):  # type: ignore[misc]
    """An observation is a 0 or 1 for each line drawn, each own box, and each of the opponent's.

    The only rewards come at the end: 1 for a win, -1 for a loss. As with any bot, an illegal
    action forfeits.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "turnhall_dots_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, size: str = "5x5", render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f'render_mode must be "ansi", "human" or None, not {render_mode!r}')
        self.render_mode = render_mode
        self._ruleset = DotsRuleset("dots", {"size": size})
        self._position = self._ruleset.start(2, Deal())
        board = self._ruleset.board
        self.lines = tuple(board.line_named)
        """The notation of each action."""
        self.possible_agents = list(_AGENTS)
        features = len(board.lines) + 2 * len(board.boxes)
        self.action_spaces = {agent: spaces.Discrete(len(self.lines)) for agent in _AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (features,), np.int8),
                action_mask=spaces.Box(0, 1, (len(self.lines),), np.int8),
            )
            for agent in _AGENTS
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The game has no chance in it, so the seed changes nothing."""
        self._position = self._ruleset.start(2, Deal())
        self.agents = list(_AGENTS)
        self.agent_selection = _AGENTS[0]
        self.rewards = dict.fromkeys(_AGENTS, 0)
        self._cumulative_rewards = dict.fromkeys(_AGENTS, 0)
        self.terminations = dict.fromkeys(_AGENTS, False)
        self.truncations = dict.fromkeys(_AGENTS, False)
        self.infos = {agent: {"scores": self._position.scores} for agent in _AGENTS}

    def observe(self, agent: str) -> Observation:
        position, seat = self._position, _AGENTS.index(agent)
        free = np.array([bool(position.free & line.bit) for line in position.board.lines])
        owners = np.array(list(position.view(seat)["boxes"]))
        features = np.concatenate([~free, owners == str(seat), owners == str(1 - seat)])
        may_move = position.outcome is None and position.to_move == seat
        return {
            "observation": features.astype(np.int8),
            "action_mask": (free & may_move).astype(np.int8),
        }

    def step(self, action: int | None) -> None:
        position = self._position
        if position.outcome is not None:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= action < len(self.lines):
            raise ValueError(f"an action is from 0 to {len(self.lines) - 1}, not {action!r}")
        line = position.board.lines[int(action)]
        move = line.name if position.free & line.bit else "resign"
        self._position = position = position.play(position.to_move, move)[0]
        self.agent_selection = _AGENTS[position.to_move]
        self.infos = {agent: {"scores": position.scores} for agent in _AGENTS}
        if outcome := position.outcome:
            lead = outcome.ranks[1] - outcome.ranks[0]
            self.rewards = dict(zip(_AGENTS, (lead, -lead), strict=True))
            self.terminations = dict.fromkeys(_AGENTS, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        picture = self._position.draw(None)
        if self.render_mode == "human":
            print(picture)
            return None
        return picture

    def close(self) -> None:
        """There is nothing to release; PettingZoo asks for this beside `render`."""
