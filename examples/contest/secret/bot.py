"""A baseline that teams can play and can't read: when it must give boxes, it gives the fewest."""

from turnhall.gamekit import State
from turnhall.sdk import Turn, run


def boxes_given(state: State, own_seat: int) -> int:
    """How many boxes the opponent can take in a row from here."""
    taken = 0
    while state.outcome is None and state.to_move != own_seat:
        replies = (state.play(state.to_move, line) for line in state.legal_moves())
        closing = next((reply for reply in replies if reply[1].points), None)
        if closing is None:
            break
        state, taken = closing[0], taken + closing[1].points
    return taken


def choose(turn: Turn) -> str:
    lines = turn.legal_moves()
    turn.random.shuffle(lines)
    best = max(lines, key=turn.points)
    if turn.points(best):
        return best
    return min(lines, key=lambda line: boxes_given(turn.after(line), turn.match.seat))


if __name__ == "__main__":
    run(choose)
