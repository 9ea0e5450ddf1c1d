"""How soon 1,000 viewers of one match see a move, with and without a viewer who reads nothing.

The time runs from sending the move to the referee until a viewer's socket has delivered it. The
viewers share this one process, and the machine with the hall.
"""

import asyncio
import re
import resource
import socket
import statistics
import sys
import time

import psutil

from benchmarks.web_hall import cpu_seconds, p95, running_site
from turnhall.v1 import referee_pb2

TARGET_MS = 250
VIEWERS = 1000
MOVES = 40
# Enough events to fill every buffer between the site and the stalled viewer.
MOVES_TO_STALL = 80


class Viewer(asyncio.Protocol):
    def __init__(self, audience):
        self.audience, self.seen, self.tail = audience, -1, b""

    def data_received(self, data):
        self.tail += data
        end = self.tail.rfind(b"\n\n")
        if end >= 0 and (start := self.tail.rfind(b"id: ", 0, end)) >= 0:
            self.seen = int(re.match(rb"id: (\d+)", self.tail[start : start + 20])[1])
            self.tail = self.tail[end:]
            self.audience.note(self.seen)


class Audience:
    def __init__(self):
        self.expect(0)

    def expect(self, move):
        self.move, self.times, self.all_have_seen = move, [], asyncio.Event()

    def note(self, move):
        if move == self.move:
            self.times.append(time.perf_counter())
            if len(self.times) == VIEWERS:
                self.all_have_seen.set()


class Game:
    """Two people who draw the lines in board order."""

    def __init__(self, site, size):
        self.site, self.friendly = site, site.friendly(size=size)
        self.referee = site.hall.client().referee
        self.lines = list(self.friendly.seen_by(0).dots.free)
        self.moves = self.seat = 0

    def move(self):
        request = referee_pb2.SubmitMoveRequest(
            match_id=self.friendly.id,
            seat_token=self.friendly.tokens[self.seat],
            move={"notation": self.lines[self.moves]},
        )
        ruling = self.referee.SubmitMove(request).ruling
        self.moves = ruling.number
        self.seat ^= not ruling.points

    def connect(self, *, is_stalled=False):
        connection = socket.socket()
        if is_stalled:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 256)
        connection.connect(("127.0.0.1", int(self.site.url.rpartition(":")[2])))
        path = f"/api/v1{self.friendly.path}/events?after_move={self.moves}"
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: hall\r\n\r\n".encode())
        return connection


async def watch(game, label):
    loop, audience, transports = asyncio.get_running_loop(), Audience(), []
    audience.expect(game.moves)
    for _ in range(VIEWERS):
        transport, _ = await loop.create_connection(lambda: Viewer(audience), sock=game.connect())
        transports.append(transport)
    await asyncio.wait_for(audience.all_have_seen.wait(), 60)
    cpu_before, delays_ms = cpu_seconds(game.site), []
    for _ in range(MOVES):
        audience.expect(game.moves + 1)
        sent = time.perf_counter()
        await asyncio.to_thread(game.move)
        await asyncio.wait_for(audience.all_have_seen.wait(), 60)
        delays_ms += [1000 * (seen - sent) for seen in audience.times]
    cpu_ms = 1000 * (cpu_seconds(game.site) - cpu_before) / MOVES
    memory_mb = psutil.Process(game.site.process.pid).memory_info().rss / 2**20
    print(
        f"{label}: median {statistics.median(delays_ms):.0f} ms, p95 {p95(delays_ms):.0f} ms;"
        f" the servers' CPU {cpu_ms:.0f} ms a move; the site's memory {memory_mb:.0f} MB"
    )
    for transport in transports:
        transport.close()
    return p95(delays_ms)


def events_waiting(connection):
    """Read at last, until the stream falls silent."""
    connection.settimeout(2)
    received = bytearray()
    try:
        while data := connection.recv(2**16):
            received += data
    except TimeoutError:
        pass
    return [int(number) for number in re.findall(rb"id: (\d+)\n", received)]


async def compare(site):
    ordinary = await watch(Game(site, "5x5"), "5x5 dots")
    await watch(Game(site, "26x26"), "26x26 dots")
    game = Game(site, "26x26")
    with game.connect(is_stalled=True) as stalled:
        for _ in range(MOVES_TO_STALL):
            game.move()
            time.sleep(0.02)
        beside_stalled = await watch(game, "26x26 dots, beside a stalled viewer")
        numbers = events_waiting(stalled)
    # It had really stalled only if the site sent it none of the measured moves but the last.
    assert numbers[-2] <= MOVES_TO_STALL < numbers[-1] == game.moves, numbers
    print(f"The stalled viewer stopped at move {numbers[-2]}, and caught up in one event.")
    return max(ordinary, beside_stalled)


def main():
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4 * VIEWERS), most_files))
    print(f"{VIEWERS:,} viewers, {MOVES} moves. Target: p95 under {TARGET_MS} ms.")
    with running_site() as site:
        return asyncio.run(compare(site)) >= TARGET_MS


if __name__ == "__main__":
    sys.exit(main())
