"""Chooses between the compiled search and its source."""

import hashlib
import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from turnhall.gamekit import Check

if TYPE_CHECKING:
    from turnhall.games.dots.solver.loop import Search

_INTERPRETED_SLOWDOWN = 150


@cache
def _compiled_search() -> "type[Search] | None":
    """The compiled loop, unless there is none or it was built from another source."""
    folder = Path(__file__).parent
    try:
        module = import_module("turnhall.games.dots.solver.loop_compiled")
        source = (folder / "loop.py").read_bytes() + (folder / "loop.pxd").read_bytes()
    except (ImportError, OSError):
        return None
    search: type[Search] = module.Search
    return search if hashlib.sha256(source).hexdigest() == module.SOURCE_HASH else None


def is_compiled() -> bool:
    """Whether searches run compiled. TURNHALL_PURE_PYTHON=1 says that they must not."""
    forbidden = os.environ.get("TURNHALL_PURE_PYTHON", "") not in ("", "0")
    return not forbidden and _compiled_search() is not None


def slowdown() -> int:
    """About how many times as long a node takes here as it does compiled."""
    return 1 if is_compiled() else _INTERPRETED_SLOWDOWN


def search_type() -> "type[Search]":
    compiled = _compiled_search() if is_compiled() else None
    return compiled or import_module("turnhall.games.dots.solver.loop").Search


def solver_check() -> Check:
    if is_compiled():
        return Check("Dots solver", True, "compiled")
    fix = "Install a C compiler and Python's headers, then install Turnhall again."
    return Check("Dots solver", False, "interpreted: it solves fewer lines", fix)
