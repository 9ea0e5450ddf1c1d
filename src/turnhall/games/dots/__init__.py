"""Dots and Boxes."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from turnhall.gamekit import Check, Game, Json, Ruleset


class Dots(Game):
    name = "dots"
    title = "Dots and Boxes"
    rulesets = ("dots",)
    variant: ClassVar = {"size": "3x4"}

    def load(self, name: str, options: Json, base: str, folder: Path | None) -> Ruleset:
        from turnhall.games.dots.ruleset import DotsRuleset

        return DotsRuleset(name, options)

    def from_setup(self, setup: Json) -> Ruleset:
        size, long_lines = f"{setup['rows']}x{setup['cols']}", setup.get("long_lines", "trim")
        return self.load("dots", {"size": size, "long_lines": long_lines}, "dots", None)

    def house_bot(self, name: str) -> Callable[[Any], str]:
        from turnhall.games.dots.house import STRATEGIES

        if name == "expert":
            # Loaded now, on the start-up clock and not on a move's.
            import_module("turnhall.games.dots.house.proofs")
        return STRATEGIES[name]

    def checks(self) -> list[Check]:
        from turnhall.games.dots.solver.compiled import solver_check

        return [solver_check()]


GAME = Dots()
