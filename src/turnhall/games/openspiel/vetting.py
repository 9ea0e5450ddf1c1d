"""Tries parameters in a process of their own first, since bad ones can crash OpenSpiel."""

import json
import subprocess
import sys
from functools import lru_cache
from typing import Any

from turnhall.gamekit import OptionError, printable


@lru_cache(maxsize=256)
def vet(member: str, changed: tuple[tuple[str, Any], ...]) -> None:
    """Raises `OptionError`."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.trial", member],
        input=json.dumps(dict(changed)),
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        why = " ".join(done.stdout.split())[-300:] or "it crashed, or ran out of time or memory"
        given = ", ".join(f"{key} = {str(value)[:40]}" for key, value in changed)
        message = f"openspiel:{member} can't be played with {given}: {why.rstrip('.')}."
        raise OptionError(changed[0][0], printable(message))
