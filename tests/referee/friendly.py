"""A friendly match between people, played through the API."""

from turnhall.v1 import records_pb2
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Move


class Friendly:
    def __init__(self, hall, game="dots", options='{"size": "2x2"}', bots=("", ""), **fields):
        request = pb.CreateMatchRequest(
            ruleset=records_pb2.Ruleset(name=game, options_json=options),
            seats=[pb.SeatRequest(bot=bot) for bot in bots],
            **fields,
        )
        created = hall.client(hall.web_token).referee.CreateMatch(request)
        self.id, self.tokens = created.match_id, created.seat_tokens
        self.referee = hall.client("").referee

    def move(self, seat, move, **fields):
        move = Move(notation=move) if isinstance(move, str) else move
        return self.referee.SubmitMove(
            pb.SubmitMoveRequest(
                match_id=self.id, seat_token=self.tokens[seat], move=move, **fields
            )
        )

    def view(self, seat=None):
        token = "" if seat is None else self.tokens[seat]
        return self.referee.GetMatch(pb.GetMatchRequest(match_id=self.id, seat_token=token)).match

    def watch(self):
        replies = self.referee.WatchMatch(pb.WatchMatchRequest(match_id=self.id), timeout=60)
        return (reply.match for reply in replies)
