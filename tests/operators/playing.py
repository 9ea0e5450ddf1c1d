"""Tournaments whose games are the same every time, and what is compared of them."""

import contextlib
import json

from tests.support.hall import Hall
from tests.support.processes import wait_for
from turnhall.client.transfers import send_ruleset, submit_bot
from turnhall.games.rulesets import load_ruleset
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Clock

# Nobody runs out of time, however busy the machine is.
PATIENT = {"clock": Clock(move_time_ms=60_000), "start_time_ms": 60_000}

TALKING_BOT = """\
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        turn = message["turn"]
        if "dots" in turn:
            move = turn["dots"]["free"][turn["seed"] % len(turn["dots"]["free"])]
        else:
            move = (turn["words"]["placements"] or [{"move": "pass"}])[0]["move"]
        print("I play", move, file=sys.stderr, flush=True)
        print(move, flush=True)
"""

OWN_RULES = """\
name = "small"
extends = "classic"
tiles = "A1x5 E1x5 N1x3 O1x3 R1x3 S1x3 T1x4"
lexicon = "small.txt"
"""
OWN_WORDS = "an as at no on or so to ant are art ate ear eat era net not one ore ran rat sat sea"


def small_cup(hall, games, **settings):
    """With `pace_ms`, it lasts long enough to be disturbed. The games are the same."""
    options = json.dumps({"size": "3x3"})
    return hall.create(options=options, games=games, seed="7", **PATIENT | settings)


def own_lexicon_cup(hall, folder, bots, games, **settings):
    (folder / "small.toml").write_text(OWN_RULES)
    (folder / "small.txt").write_text("\n".join(OWN_WORDS.split()))
    request = pb.CreateTournamentRequest(
        settings=pb.TournamentSettings(
            name="own-words",
            ruleset=send_ruleset(hall.client(), load_ruleset("small.toml", {}, folder)),
            stages=[pb.Stage(format="round-robin", games=games)],
            **PATIENT | settings,
        ),
        entries=[pb.Entry(bot=bot) for bot in bots],
        seed="7",
        start=True,
    )
    return hall.client().tournaments.CreateTournament(request).tournament.id


def submit_passing(hall, folder, token, name, source=TALKING_BOT):
    (path := folder / f"{name}.py").write_text(source)
    client = hall.client(token)
    request = bots_pb2.GetBotRequest(bot=submit_bot(client, path, path.name).reference)

    def checked():
        [version] = client.bots.GetBot(request).versions
        return version if version.state != bots_pb2.VERSION_STATE_CHECKING else None

    version = wait_for(checked, "the bot's check")
    assert version.state == bots_pb2.VERSION_STATE_PASSED, version.check_output
    return version


def games_of(hall, cup):
    return hall.tournament(cup).tournament.games


def await_games(hall, cup, count):
    wait_for(lambda: games_of(hall, cup) >= count, f"{count} games")


def finished(hall, cup):
    """By polling, since an outage of Redis ends a watch."""

    def is_finished():
        tournament = hall.tournament(cup).tournament
        assert not tournament.error
        return tournament.state == pb.TOURNAMENT_STATE_FINISHED

    wait_for(is_finished, "the tournament's end", seconds=120)
    return hall.tournament(cup)


def outcome(hall, cup):
    """Wait for its end. Then all about it that doesn't depend on its id or on time."""
    standings = finished(hall, cup).standings
    assert not any(row.forfeits for row in standings.rows)
    rows = [
        (row.player.name, row.played, row.wins, row.draws, round(row.rating.rating))
        for row in standings.rows
    ]
    games = {
        match.summary.number: (list(match.record.players), [m.move for m in match.record.moves])
        for match in hall.exported(cup)
    }
    return rows, standings.distinct_games, games


@contextlib.contextmanager
def started_hall(folder, redis_url, *, workers=1, **settings):
    """One server for both roles, which starts sooner."""
    folder.mkdir(parents=True, exist_ok=True)
    hall = Hall(folder, redis_url, **settings)
    hall.referee_address = hall.environment["TURNHALL_REFEREE"] = hall.address
    hall._client._given_referee = hall.address
    try:
        hall.coordinator = hall.start("coordinator", "--with-referee", "--grpc", hall.address)
        if workers:
            hall.worker = hall.start("worker", "--workers", workers)
        hall.await_listening(hall.coordinator, hall.address)
        yield hall
    finally:
        hall.stop()
    hall.assert_no_bug_was_logged()
