from tests.support.guides import run_guide
from turnhall.cli.common.halls import open_hall


def test_the_workbench_page_works_as_written(tmp_path):
    # Each command would otherwise start the reader's own hall and stop it again.
    with open_hall(None, tmp_path / ".hall", plays=True):
        ran = run_guide("workbench.md", tmp_path)
    assert len((tmp_path / "games/games.jsonl").read_text().splitlines()) == 2, ran[-1].output
