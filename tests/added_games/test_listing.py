"""`turnhall games`, with a game that another package adds."""

import json

from tests.support.added_games import games_from
from tests.support.processes import run_cli
from turnhall.authoring.package import package_files


def test_a_games_package_is_named_as_pip_lists_it(tmp_path):
    module = "turnhall_game_rows"
    (tmp_path / f"{module}.py").write_text(package_files("rows")[f"{module}.py"])
    (metadata := tmp_path / f"{module}-0.1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: turnhall-game-rows\n")
    (metadata / "entry_points.txt").write_text(f"[turnhall.games]\nrows = {module}:Game\n")
    with games_from(tmp_path):
        games = json.loads(run_cli("games", "--json", real=True).stdout)["games"]
    packages = {game["name"]: game["package"] for game in games}
    assert (packages["rows"], packages["dots"]) == ("turnhall-game-rows", "turnhall")
