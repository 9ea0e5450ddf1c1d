import pytest

from tests.support.guides import run_guide


@pytest.mark.usefixtures("sandboxed")
def test_the_authors_guide_works_as_written(hall, tmp_path):
    cup = hall.create(["house:random"], name="spring-cup", open_entry=True, start=False)
    real = {"hall.example:50051": hall.address, "th_YOUR_TOKEN": hall.add_user("anna")}
    run_guide("authors.md", tmp_path, replace=real)
    hall.change(cup, "start")
    assert "anna/mine@1" in [row.player.bot for row in hall.finish(cup).standings.rows]
    assert "gives_a_box" in (tmp_path / "first/bot.py").read_text()
