"""One unary move on an idle hall, beside an empty call to a bare gRPC server in Python."""

import asyncio
import statistics
import subprocess
import sys
from time import perf_counter

import grpc

from benchmarks.desk import new_desk
from benchmarks.figures import ROUNDS, ratios, show
from turnhall.cli.common.halls import local_hall
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.local.control import HallRequest
from turnhall.runtime.addresses import free_address
from turnhall.v1 import records_pb2, referee_pb2_grpc
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Move

GAMES = 50


async def serve_nothing(address):
    async def nothing(_request, _context):
        return b""

    calls = {"Nothing": grpc.unary_unary_rpc_method_handler(nothing)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Bare", calls)])
    server.add_insecure_port(address)
    await server.start()
    await server.wait_for_termination()


def moves_of_a_game(client):
    request = pb.CreateMatchRequest(
        ruleset=records_pb2.Ruleset(name="dots"), seats=[pb.SeatRequest(), pb.SeatRequest()]
    )
    match, state = (
        client.referee.CreateMatch(request),
        load_ruleset("dots", {}, None).start(2, Deal()),
    )
    for line in state.view(0)["free"]:
        token = match.seat_tokens[state.to_move]
        yield pb.SubmitMoveRequest(
            match_id=match.match_id, seat_token=token, move=Move(notation=line)
        )
        state = state.play(state.to_move, line)[0]


def timed(call, request):
    began = perf_counter()
    reply = call(request, timeout=5)
    return 1e6 * (perf_counter() - began), reply


def medians(client, submit, nothing):
    moves, empties = [], []
    for _ in range(GAMES):
        requests = list(moves_of_a_game(client))
        for request in requests:
            microseconds, reply = timed(submit, request)
            if reply.HasField("refusal"):
                raise SystemExit(reply.refusal.message)
            moves.append(microseconds)
        empties += (timed(nothing, b"")[0] for _ in requests)
    return statistics.median(moves), statistics.median(empties)


def main():
    ours, bare = free_address("127.0.0.1:0"), free_address("127.0.0.1:0")
    server = subprocess.Popen([sys.executable, "-m", __spec__.name, bare])
    try:
        with (
            new_desk() as desk,
            local_hall(desk.data, HallRequest(grpc=ours)) as (client, _),
            grpc.insecure_channel(ours) as to_ours,
            grpc.insecure_channel(bare) as to_bare,
        ):
            grpc.channel_ready_future(to_bare).result(30)
            submit = referee_pb2_grpc.RefereeServiceStub(to_ours).SubmitMove
            nothing = to_bare.unary_unary("/Bare/Nothing")
            rounds = [medians(client, submit, nothing) for _ in range(ROUNDS)]
    finally:
        server.kill()
    moves, empties = zip(*rounds, strict=True)
    show("one unary move, stored in Redis, µs", moves)
    show("  an empty call", empties)
    show("  ratio", ratios(moves, empties), "{:.2f}x", at_most=2)


if __name__ == "__main__":
    asyncio.run(serve_nothing(sys.argv[1])) if sys.argv[1:] else main()
