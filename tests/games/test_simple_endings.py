"""How a `SimpleGame`'s `win` and `end` become an outcome."""

from turnhall.gamekit import Deal, SimpleDescriptor, SimpleGame


def outcome_of(finish):
    class Partners(SimpleGame):
        name = title = "partners"
        seat_counts = (4,)

        def moves(self, seat):
            return ["stop"]

        def play(self, seat, move):
            self.scores = [5, 9, 3, 1]
            finish(self)

    return SimpleDescriptor(Partners).from_setup({}).start(4, Deal()).play(0, "stop")[0].outcome


def test_all_who_are_named_win_whatever_their_scores():
    outcome = outcome_of(lambda game: game.win(0, 2))
    assert (outcome.winners, outcome.ranks) == ((0, 2), (1, 3, 1, 4))


def test_an_ending_always_has_a_reason():
    assert outcome_of(lambda game: game.end("")).reason == "finished"
