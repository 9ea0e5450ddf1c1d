"""Installs games from other packages, into a folder to put on PYTHONPATH."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest

from turnhall.games import registry

OUTSIDE_GAME = Path(__file__).with_name("outside_game")
EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "games").iterdir())
# The build's own tools are in our environment, so this needs no network.
PIP_INSTALL = [
    *(str(Path(sys.executable).with_name("uv")), "pip", "install", "--quiet", "--offline"),
    *("--no-cache", "--no-build-isolation", "--python", sys.executable),
]


def install(folder, *packages):
    subprocess.run([*PIP_INSTALL, "--target", folder, *packages], check=True)
    return folder


def declare(folder, games):
    """As an installer would. `games` gives each one's `MODULE:ATTRIBUTE`."""
    (metadata := folder / "declared-1.0.dist-info").mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: declared\nVersion: 1.0\n")
    lines = "".join(f"{name} = {target}\n" for name, target in games.items())
    (metadata / "entry_points.txt").write_text(f"[turnhall.games]\n{lines}")
    return folder


@contextlib.contextmanager
def games_from(folder):
    """For this process, and for those that it starts."""
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(folder)
            patch.setenv("PYTHONPATH", str(folder))
            registry.forget()
            yield folder
    finally:
        registry.forget()
