"""Any installed game as a PettingZoo AEC environment, refereed by its own rules."""

from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turnhall.envs.encoding import Encoding
from turnhall.gamekit import RESIGN, Deal, Json
from turnhall.games.rulesets import load_ruleset

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError("this needs the extra: pip install 'turnhall[pettingzoo]'") from error

_RENDER_MODES = ["ansi", "human"]


def env(game: str, seats: int = 0, render_mode: str | None = None, **rules: Any) -> Any:
    """`rules` are the game's options. It is wrapped so that calls out of order raise."""
    return OrderEnforcingWrapper(GameEnv(game, seats, render_mode, rules))


class GameEnv(AECEnv):  # type: ignore[misc]
    """The only rewards come at the end, from 1 for first place to -1 for last.

    As with any bot, an illegal action forfeits.
    """

    def __init__(self, game: str, seats: int, render_mode: str | None, rules: Json) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f'render_mode must be "ansi", "human" or None, not {render_mode!r}')
        self.render_mode = render_mode
        self.metadata = {"name": f"turnhall_{game}_v0", "render_modes": _RENDER_MODES}
        self._ruleset = load_ruleset(game, rules, None)
        seats = seats or self._ruleset.seat_counts[0]
        self.encoding = Encoding(self._ruleset, seats)
        self._deals = Random()
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        actions, features = self.encoding.action_count, len(self.encoding.features)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-np.inf, np.inf, (features,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._deals.seed(int(seed))
        self.agents = list(self.possible_agents)
        self._position = self._ruleset.start(len(self.agents), Deal(self._deals.randbytes(32)))
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._start_turn()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        seat = self.possible_agents.index(agent)
        mask = np.zeros(self.encoding.action_count, np.int8)
        if seat == self._position.to_move:
            mask[list(self._moves)] = 1
        return {"observation": self.encoding.observe(self._position, seat), "action_mask": mask}

    def step(self, action: int | None) -> None:
        position, count = self._position, self.encoding.action_count
        if position.outcome is not None:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= action < count:
            raise ValueError(f"an action is from 0 to {count - 1}, not {action!r}")
        self._position = position.play(position.to_move, self._moves.get(int(action), RESIGN))[0]
        self._start_turn()
        if outcome := self._position.outcome:
            for agent, own in zip(self.possible_agents, outcome.ranks, strict=True):
                beaten = sum((own < rank) - (own > rank) for rank in outcome.ranks)
                self.rewards[agent] = beaten / (len(outcome.ranks) - 1)
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def _start_turn(self) -> None:
        position = self._position
        self._moves = self.encoding.actions(position)
        self.agent_selection = self.possible_agents[position.to_move]
        self.infos = {
            agent: {
                "scores": position.scores,
                "view": position.view(seat),
                "moves": self._moves.copy() if seat == position.to_move else {},
            }
            for seat, agent in enumerate(self.possible_agents)
        }

    def render(self) -> str | None:
        picture = self._position.draw(None)
        if self.render_mode == "human":
            print(picture)
            return None
        return picture

    def close(self) -> None:
        """There is nothing to release; PettingZoo asks for this beside `render`."""
