"""Perfect play: exact values and best moves, within a budget."""

from turnhall.games.dots.solver.budget import OutOfBudget
from turnhall.games.dots.solver.compiled import is_compiled, slowdown
from turnhall.games.dots.solver.engine import Solver

__all__ = ["OutOfBudget", "Solver", "is_compiled", "slowdown"]
