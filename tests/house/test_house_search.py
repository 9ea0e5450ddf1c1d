"""The searches that play any game."""

from turnhall.gamekit import Deal, SimpleDescriptor, SimpleGame
from turnhall.gamekit.simple.state import SimpleState
from turnhall.house.search import play_greedy
from turnhall.sdk import Turn


class Race(SimpleGame):
    name = title = "race"

    def moves(self, seat):
        return ["wait", "win"]

    def play(self, seat, move):
        if move == "win":
            self.win(seat)


def test_a_win_is_taken_though_the_game_lists_moves_after_its_end(monkeypatch):
    monkeypatch.setattr(SimpleState, "legal_moves", lambda _: iter(["wait", "win"]))
    ruleset = SimpleDescriptor(Race).from_setup({})
    turn = Turn.from_state(ruleset, ruleset.start(2, Deal()), time_ms=60_000)
    assert play_greedy(turn, is_certain=True) == "win"
