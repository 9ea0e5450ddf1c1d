import pytest

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, seed_test

from turnhall.envs.dots import env


def played(size, lines):
    game = env(size, render_mode="ansi")
    game.reset()
    for line in lines:
        game.step(game.unwrapped.lines.index(line))
    return game


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("size", ["2x2", "3x4", "5x5"])
def test_pettingzoos_own_checks(size, capsys):
    api_test(env(size), num_cycles=200)
    seed_test(lambda: env(size), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


def test_a_box_shows_in_the_observation_and_keeps_the_turn():
    game = played("2x3", ["a1-b1", "a1-a2", "a2-b2", "b1-b2"])
    assert game.agent_selection == "player_1"
    own, other = game.observe("player_1"), game.observe("player_0")
    assert own["observation"].tolist() == [1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0]
    assert other["observation"].tolist()[7:] == [0, 0, 1, 0]
    assert own["action_mask"].tolist() == [0, 0, 1, 0, 1, 0, 1]
    assert not other["action_mask"].any()
    assert "| 1 |" in game.render()


def test_the_winner_is_rewarded():
    game = played("2x2", ["a1-b1", "a1-a2", "a2-b2", "b1-b2"])
    assert game.rewards == {"player_0": -1, "player_1": 1}


def test_an_illegal_action_forfeits():
    game = played("3x3", ["a1-b1", "a1-b1"])
    assert game.rewards == {"player_0": 1, "player_1": -1}
    assert all(game.terminations.values())
