import pytest

from tests.support.guides import run_guide
from turnhall.cli.common.halls import open_hall


@pytest.mark.usefixtures("sandboxed")
def test_the_authors_guide_works_as_written(hall, tmp_path):
    cup = hall.create(["house:random"], name="spring-cup", open_entry=True, start=False)
    real = {"hall.example:50051": hall.address, "th_YOUR_TOKEN": hall.add_user("anna")}
    # Each command would otherwise start the reader's own hall and stop it again.
    with open_hall(None, tmp_path / ".hall", plays=True):
        run_guide("authors.md", tmp_path, replace=real)
    hall.change(cup, "start")
    assert "anna/mine@1" in [row.player.bot for row in hall.finish(cup).standings.rows]
    assert "gives_a_box" in (tmp_path / "first/bot.py").read_text()
