"""Each route of the site and of its JSON API, really requested."""

import json
import re

import httpx

from tests.compatibility.frozen import Facts
from tests.compatibility.scene import DOTS_BOT, ONE_PAIR, SMALL_DOTS, SMALL_WORDS
from tests.compatibility.serving import ruleset

_PAGES = """
/ /healthz /live /workers /leaderboards /leaderboards/{board} /tournaments /tournaments/new
/tournaments/{dots} /tournaments/dots-cup /tournaments/{dots}/standings
/tournaments/{dots}/crosstable /tournaments/{dots}/stage /tournaments/{dots}/games
/tournaments/{dots}/details /bots /bots/anna/mine /bots/house:greedy /bot-games/anna/mine /upload
/matches/{dots}-0 /matches/{words}-0?move=1 /matches/{dots}-0/logs
/matches/{words}-0/download/record /matches/{words}-0/download/sheet
/matches/{words}-0/download/gcg /matches/{words}-0/download/word-list
/play /rules /rules/dots /rules/words /rule/W9 /rule/D2 /rule/G1 /print/dots?size=6x6 /print/words
/sign-in /no-such-page
/contests /contests/new /contests/course /contests/course/teams /contests/course/marks
/tournaments/{dots}/screen /tournaments/{dots}/jury /tournaments/{dots}/download/standings.csv
/tournaments/{dots}/download/games.csv /tournaments/{dots}/download/records.zip
/tournaments/{dots}/download/sheets.zip /bot-downloads/records.zip/anna/mine /write-a-bot
/starters/dots/python.zip /account /users /users/anna /audit
"""
_READS = """
/tournaments /tournaments/{dots} /tournaments/{dots}/entrants /tournaments/{dots}/standings
/tournaments/{dots}/pairings /tournaments/{dots}/crosstable /tournaments/{dots}/audit
/tournaments/{dots}/events /leaderboards?top=3 /leaderboards/{board} /bots /bots/anna/mine
/bot-results/anna/mine /bot-rivals/anna/mine /matches?tournament_id={dots} /live-matches
/matches/{dots}-0 /matches/{words}-0 /matches/{words}-0/events /matches/{words}-0/record
/matches/{words}-0/analysis /matches/{words}-0/logs /workers /me /tournaments/no-such-cup
/contests /contests/course /audit
"""


class _Visitor:
    def __init__(self, scene, client):
        self.facts, self.names, self.client = Facts(), dict(vars(scene)), client

    def ask(self, method, path, **options):
        reply = self.client.request(method, path.format(**self.names), **options)
        subject = f"{method} {path}"
        self.facts[subject].add(f"status {reply.status_code}")
        if kind := reply.headers.get("content-type", "").partition(";")[0]:
            self.facts[subject].add(f"type {kind}")
        if kind == "application/json":
            self.facts.add_json(subject, reply.json())
        elif kind == "text/event-stream":
            for field, value in re.findall(r"^(\w+): (.*)", reply.text, re.MULTILINE):
                self.facts[subject].add(f"event {value}" if field == "event" else field)
                if field == "data":
                    self.facts.add_json(subject, json.loads(value))
        return reply

    def send_form(self, path, files=None, **fields):
        csrf = re.search('name="csrf" value="([^"]+)"', self.client.get("/play").text)[1]
        return self.ask("POST", path, data={"csrf": csrf, **fields}, files=files)


def _client(scene, **options):
    return httpx.Client(
        base_url=f"http://{scene.hall.http}", timeout=60, trust_env=False, **options
    )


def page_facts(scene):
    with _client(scene) as client:
        visitor = _Visitor(scene, client)
        visitor.send_form("/play", game="dots", opponent1="friend", turn="first")
        visitor.send_form("/sign-in", token=scene.hall.admin_token)
        for path in _PAGES.split():
            visitor.ask("GET", path)
        visitor.names["style"] = re.search(r'"/static/([^"]+\.css)"', client.get("/").text)[1]
        visitor.ask("GET", "/static/{style}")
        visitor.send_form("/upload", files={"file": ("sent.py", DOTS_BOT)})
        cup = {"name": "form-cup", "game": "dots", "format": "round-robin"}
        visitor.send_form("/tournaments/new", **cup, bots="house:random\nhouse:greedy")
        visitor.send_form("/tournaments/form-cup/enter", bot="house:strong")
        visitor.send_form("/tournaments/form-cup/withdraw", bot="house:strong")
        visitor.send_form("/tournaments/form-cup/change", change="cancel")
        visitor.send_form("/sign-out")
    return visitor.facts


def api_facts(scene):
    with _client(scene, headers={"Authorization": f"Bearer {scene.hall.admin_token}"}) as client:
        visitor = _Visitor(scene, client)
        _write(visitor)
        for path in _READS.split():
            visitor.ask("GET", f"/api/v1{path}")
        described = client.get("/api/v1/openapi.json").json()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            facts = visitor.facts[f"openapi.json: {method} {re.sub('{[^}]+}', '{}', path)}"]
            facts.add("exists")
            for each in filter(lambda each: each["in"] != "path", operation["parameters"]):
                facts.add(f"{each['in']} {each['name']}:{each['schema']['type']}")
                if each.get("required"):
                    facts.add(f"requires {each['name']}")
    return visitor.facts


def _write(visitor):
    words = ruleset("classic", **SMALL_WORDS | {"tiles": "A1x20", "words": ["aa"]})
    for game, rules, move in (("dots", SMALL_DOTS, "a1-b1"), ("words", words, "8H AA")):
        body = {"ruleset": rules, "seats": [{}, {}]}
        match = visitor.ask("POST", "/api/v1/matches", json=body).json()
        visitor.names[f"{game}_friendly"] = match["match_id"]
        path = f"/api/v1/matches/{{{game}_friendly}}"
        first, second = ({"X-Seat-Token": token} for token in match["seat_tokens"])
        for action in ("preview", "moves"):
            for notation in ("no move", move):
                body = {"move": {"notation": notation}}
                visitor.ask("POST", f"{path}/{action}", json=body, headers=first)
        visitor.ask("GET", path, headers=second)
        # The word game is left in play, for /live-matches.
        if game == "dots":
            body = {"move": {"notation": "resign"}}
            visitor.ask("POST", f"{path}/moves", json=body, headers=second)
    settings = {"name": "api-cup", "ruleset": SMALL_DOTS, "stages": ONE_PAIR, "open_entry": True}
    visitor.ask("POST", "/api/v1/tournaments", json={"settings": settings})
    visitor.ask("POST", "/api/v1/tournaments/api-cup/changes", json={"change": "CHANGE_CANCEL"})
