"""A word bot that tries its best moves against likely replies, on racks dealt at random."""

# turnhall: games = krestoslovitsa
# turnhall: placements = 0
# turnhall: params.candidates = { default = 6, min = 1, max = 20 }
# turnhall: params.deals = 12
from turnhall.sdk import State, Turn, run
from turnhall.sdk.words import deal_unseen, placements


def lead_after(state: State, seat: int, move: str) -> int:
    """This seat's lead after the move, the rival's top-scoring reply, and its own next one."""
    state, _ = state.play(seat, move)
    for _ in range(2):
        if best := placements(state, 1):
            state, _ = state.play(state.to_move, best[0].move)
    scores = state.outcome.scores if state.outcome else state.scores
    return scores[seat] - max(scores[:seat] + scores[seat + 1 :])


def choose(turn: Turn) -> str:
    if turn.view["asked"] == "challenge":
        return "accept"
    params = turn.match.params
    totals = {each.move: 0 for each in placements(turn.state, params["candidates"])}
    if not totals:
        return "exchange" if turn.view["bag"] >= turn.match.setup["rack_size"] else "pass"
    for _ in range(params["deals"]):
        # Every candidate meets the same rack and the same draws.
        dealt, leads = deal_unseen(turn.state, turn.random), {}
        for move in totals:
            if turn.time_left_ms() < turn.time_ms / 2:
                return max(totals, key=totals.get)
            leads[move] = lead_after(dealt, turn.seat, move)
        totals = {move: total + leads[move] for move, total in totals.items()}
    return max(totals, key=totals.get)


if __name__ == "__main__":
    run(choose)
