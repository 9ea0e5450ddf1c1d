"""Chooses between the compiled search and its source."""

from importlib import import_module
from typing import TYPE_CHECKING

from turnhall.gamekit import Check, compiled_module

if TYPE_CHECKING:
    from turnhall.games.dots.solver.loop import Search

_INTERPRETED_SLOWDOWN = 150
_LOOP = "turnhall.games.dots.solver.loop"


def is_compiled() -> bool:
    return compiled_module(_LOOP) is not None


def slowdown() -> int:
    """About how many times as long a node takes here as it does compiled."""
    return 1 if is_compiled() else _INTERPRETED_SLOWDOWN


def search_type() -> "type[Search]":
    search: type[Search] = (compiled_module(_LOOP) or import_module(_LOOP)).Search
    return search


def solver_check() -> Check:
    if is_compiled():
        return Check("Dots solver", True, "compiled")
    fix = "Install a C compiler and Python's headers, then install Turnhall again."
    return Check("Dots solver", False, "interpreted: it solves fewer lines", fix)
