"""A hall with its web site, and the things that tests put in it."""

import http.client
import json
import re
import secrets

import httpx

from tests.support.processes import free_port, wait_for
from turnhall.v1 import bots_pb2, records_pb2, referee_pb2

FIRST_LINE_BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(%r, file=sys.stderr, flush=True)
        print(message["turn"]["dots"]["free"][0], "#", %r, flush=True)
"""


def dots_bot(saying="thinking"):
    """It logs this, and remarks it on each move."""
    return "# turnhall: games = ['dots']" + FIRST_LINE_BOT % (saying, saying)


class Site:
    def __init__(self, hall, **settings):
        self.hall = hall
        self._address = f"127.0.0.1:{free_port()}"
        self._settings = settings
        self.url = f"http://{self._address}"
        self.start()

    def start(self):
        self.process = self.hall.start("web", "--http", self._address, **self._settings)
        self.hall.await_listening(self.process, self._address)

    def stop(self):
        self.process.terminate()
        return self.process.wait()

    def visitor(self, token=""):
        cookies = {"turnhall_token": token} if token else {}
        return httpx.Client(
            base_url=self.url, cookies=cookies, timeout=60, trust_env=False, verify=False
        )

    def get(self, path, token="", **options):
        with self.visitor(token) as visitor:
            return visitor.get(path, **options)

    def begin(self, path, size, sent=b"", headers=(), method="POST"):
        """Start a request that promises `size` bytes, and return its connection."""
        connection = http.client.HTTPConnection(self._address, timeout=60)
        connection.putrequest(method, path)
        given = {"Content-Type": "application/json", "Content-Length": size} | dict(headers)
        for name, value in given.items():
            connection.putheader(name, value)
        connection.endheaders(sent)
        return connection

    def api(self, path, **options):
        reply = self.get(f"/api/v1{path}", **options)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def submit(self, token, name, source):
        """Return the version's reference. It plays unchecked, which is quicker."""
        request = bots_pb2.SubmitBotRequest(
            file_name="bot.py", name=name, chunk=source.encode(), unchecked=True
        )
        return self.hall.client(token).bots.SubmitBot(iter([request])).version.reference

    def played(self, *bots, **settings):
        """Play a tournament to its end, and return its id."""
        tournament = self.hall.create(bots or ("house:random", "house:greedy"), **settings)
        self.hall.finish(tournament)
        return tournament

    def friendly(self, game="dots", seats=("", ""), seed="", **options):
        """A seat is a bot, or "" for a person."""
        request = referee_pb2.CreateMatchRequest(
            ruleset=records_pb2.Ruleset(name=game, options_json=json.dumps(options)),
            seats=[referee_pb2.SeatRequest(bot=bot) for bot in seats],
            seed=seed,
        )
        return Friendly(self, self.hall.client().referee.CreateMatch(request))


class Friendly:
    def __init__(self, site, created):
        self._referee = site.hall.client().referee
        self.id, self.tokens = created.match_id, created.seat_tokens
        self.path = f"/matches/{self.id}"

    def link(self, seat):
        return f"{self.path}#seat={self.tokens[seat]}"

    def seen_by(self, seat):
        request = referee_pb2.GetMatchRequest(match_id=self.id, seat_token=self.tokens[seat])
        return self._referee.GetMatch(request).match

    def play(self, seat, notation):
        wait_for(lambda: self.seen_by(seat).to_move == seat, "the seat's turn")
        request = referee_pb2.SubmitMoveRequest(
            match_id=self.id, seat_token=self.tokens[seat], move={"notation": notation}
        )
        reply = self._referee.SubmitMove(request)
        assert not reply.HasField("refusal"), reply.refusal


def unique(name):
    return f"{name}-{secrets.token_hex(3)}"


def form_token(visitor, path="/sign-in"):
    return re.search('name="csrf" value="([^"]+)"', visitor.get(path).text)[1]


def events(response):
    """Yield each server-sent event as a dict of its fields."""
    event = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        if value:
            event[name] = json.loads(value) if name == "data" else value
        elif event:
            yield event
            event = {}
