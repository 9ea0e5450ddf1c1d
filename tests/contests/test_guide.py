"""docs/contests.md, run as its reader would."""

import shutil
from pathlib import Path

from tests.support.guides import run_guide
from tests.support.processes import free_port


def test_the_guide_takes_a_reader_from_nothing_to_marks(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    file = tmp_path / "examples" / "contest" / "contest.toml"
    file.write_text(file.read_text().replace("baseline_games = 20", "baseline_games = 4"))
    ports = {":8080": f":{free_port()}", ":50051": f":{free_port()}"}
    run_guide("contests.md", tmp_path, replace=ports)
    rows = [line.split(",") for line in (tmp_path / "marks.csv").read_text().splitlines()[1:]]
    shares = {name: (float(easy), float(hard)) for name, _, _, easy, hard, _ in rows}
    assert shares["student1"] == shares["student3"] != shares["student5"] == (0, 0)
    assert "Кошенята" in (tmp_path / "site" / "index.html").read_text("utf-8")
