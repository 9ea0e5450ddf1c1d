"""What the commands say at a new game's first wrong turns."""

from tests.support.processes import run_cli


def test_checking_a_game_that_is_not_installed_says_how_to_install_it(tmp_path):
    run_cli("game", "new", "sowing", cwd=tmp_path)
    refused = run_cli("game", "check", "sowing", cwd=tmp_path, status=2)
    assert "pip install -e ./sowing" in refused.stderr


def test_analyse_says_that_a_game_has_no_analysis(examples, tmp_path):
    sheet = tmp_path / "game.toml"
    sheet.write_text(f'game = "connect4"\nplayers = ["A", "B"]\nmoves = {list("1212121")}')
    first, result = run_cli("analyse", sheet).stdout.splitlines()
    assert first.startswith("connect4 has no analysis of moves.")
    assert "A wins" in result


def test_a_starter_for_a_ruleset_file_is_told_to_check_under_it(tmp_path):
    (tmp_path / "small.toml").write_text('extends = "dots"\nsize = "3x3"')
    made = run_cli("bot", "new", "mine", "--game", "small.toml", cwd=tmp_path)
    assert "turnhall bot check ./mine --game small.toml\n" in made.stdout
