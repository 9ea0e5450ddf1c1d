"""Write a bot as one function from a position to a move. The names in `__all__` are public.

from turnhall.sdk import Turn, run

def choose(turn: Turn) -> str:
    return max(turn.legal_moves(), key=turn.points)

run(choose)
"""

from turnhall.gamekit import Outcome, Refusal, Ruleset, Ruling, State
from turnhall.sdk.pipes import guard_output_in_a_bot
from turnhall.sdk.session import run
from turnhall.sdk.turn import Match, PlayedMove, Turn

__all__ = ["Match", "Outcome", "PlayedMove", "Refusal", "Ruleset", "Ruling", "State", "Turn", "run"]

guard_output_in_a_bot()
