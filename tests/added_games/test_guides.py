import os
import shlex

from tests.support.added_games import PIP_INSTALL
from tests.support.guides import run_guide


def test_adding_a_game(tmp_path):
    # Python reads an editable install's link only in its own site-packages.
    path = os.pathsep.join(str(tmp_path / folder) for folder in ("race", "site"))
    install = shlex.join([*PIP_INSTALL, "--target", "site"])
    run_guide(
        "adding-a-game.md",
        tmp_path,
        env={"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
        replace={"$ pip install": f"$ {install}"},
    )


def test_openspiel(tmp_path):
    run_guide("openspiel.md", tmp_path)
