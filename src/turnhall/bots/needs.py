"""What work needs of a worker: `game:NAME`, a tool's name, or `sandbox`."""

from collections.abc import Sequence

from turnhall.bots.tools import TOOLS

SANDBOX = "sandbox"
"""Met too by a worker whose operator lets submitted bots run without one."""
GAME = "game:"
# How long a command on a local hall waits for a better worker, which may just be starting.
LOCAL_UNMET_S = 3


def needs_text(needs: Sequence[str]) -> str:
    """Such as "the game dice, rustc and the sandbox"."""
    *others, last = (
        "the sandbox" if need == SANDBOX else need.replace(GAME, "the game ", 1) for need in needs
    )
    return f"{', '.join(others)} and {last}" if others else last


def waits_for_text(lacking: Sequence[str], *, is_local: bool = False) -> str:
    """Says why work waits. The user of a local hall can also do something about it."""
    lines = [f"It waits for a worker that has {needs_text(lacking)}."]
    if is_local:
        lines += (f"Install {TOOLS[need].install}." for need in lacking if need in TOOLS)
    if is_local and SANDBOX in lacking:
        lines.append(
            "A submitted bot runs only in the sandbox. See `turnhall doctor`, or pass --no-sandbox "
            "if you trust every author."
        )
    return " ".join(dict.fromkeys(lines))
