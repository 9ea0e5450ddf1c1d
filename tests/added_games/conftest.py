import shutil
from pathlib import Path

import pytest

from tests.added_games import sample_games
from tests.support.added_games import EXAMPLES, declare, games_from, install


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    with games_from(install(tmp_path_factory.mktemp("examples"), *EXAMPLES)) as folder:
        yield folder


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = declare(tmp_path_factory.mktemp("samples"), sample_games.GAMES)
    shutil.copy(Path(sample_games.__file__), folder)
    with games_from(folder):
        yield folder
