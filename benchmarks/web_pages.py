"""How long each page takes with 1,000 bots and 100,000 games stored.

The benchmark stands in for the workers: it claims the games, and sends the referee random 5x5 Dots
games, whose winners follow each bot's hidden strength. Pages are then fetched one at a time.
"""

import sys
import time
from random import Random

from benchmarks.web_hall import cpu_seconds, p95, running_site
from tests.web.running import dots_bot
from turnhall.gamekit import Deal
from turnhall.games.registry import own_rules_version
from turnhall.games.rulesets import load_ruleset
from turnhall.v1 import referee_pb2, tournaments_pb2, work_pb2

TARGET_MS = 100
BOTS = 1000
GAMES = 100_000
REQUESTS = 40
BATCHES_AT_ONCE = 200


def random_games(luck, count=2000):
    """Seats and moves, by whether the first seat won."""
    ruleset, games = load_ruleset("dots", {}, None), {True: [], False: []}
    for _ in range(count):
        state, seats = ruleset.start(2, Deal()), []
        moves = luck.sample(state.view(0)["free"], 40)
        for move in moves:
            seats.append(state.to_move)
            state = state.play(state.to_move, move)[0]
        games[tuple(state.outcome.winners) == (0,)].append((seats, moves))
    return games


def play_out(hall, tournament, games, luck):
    worker = hall.client(hall.worker_token)
    claim = work_pb2.ClaimWorkRequest(worker="benchmark", rules_version=own_rules_version())
    while True:
        work = worker.work.ClaimWork(claim)
        if not work.lease:
            if (
                hall.tournament(tournament).tournament.state
                == tournaments_pb2.TOURNAMENT_STATE_FINISHED
            ):
                return
            time.sleep(0.05)
            continue
        batches = []
        for game in work.run.games:
            lead = game.entrants[1] - game.entrants[0] + luck.gauss(0, 300)
            seats, moves = luck.choice(games[lead > 0])
            batch = {
                "match_id": game.match_id,
                "seats": seats,
                "moves": moves,
                "times_ms": [1] * 40,
            }
            batches.append(referee_pb2.MoveBatch(**batch))
        requests = (
            referee_pb2.SubmitMovesRequest(
                lease=work.lease, batches=batches[n : n + BATCHES_AT_ONCE]
            )
            for n in range(0, len(batches), BATCHES_AT_ONCE)
        )
        for _ in worker.referee.SubmitMoves(requests):
            worker.work.RenewLease(work_pb2.RenewLeaseRequest(lease=work.lease))
        worker.work.ReleaseLease(work_pb2.ReleaseLeaseRequest(lease=work.lease, game_ms=0.5))


def fill(site):
    """Return the addresses to measure."""
    hall, luck = site.hall, Random(1)
    owners = [hall.add_user(f"club-{number}", "organizer") for number in range(10)]
    bots = [site.submit(owners[n % 10], f"bot-{n}", dots_bot()) for n in range(BOTS)]
    games, held = random_games(luck), []
    for settings in (
        {"bots": bots, "stages": [tournaments_pb2.Stage(format="swiss", games=10, rounds=9)]},
        {"bots": bots, "format": "double-elimination"},
        {"bots": bots[:226], "format": "round-robin"},
    ):
        held.append(hall.create(seed="benchmark", **settings))
        play_out(hall, held[-1], games, luck)
    hall.start("worker", "--workers", 1)
    words = site.played(game="krestoslovitsa", seed="benchmark")
    stored = sum(hall.tournament(each).tournament.games for each in held)
    print(f"{len(bots):,} bots and {stored:,} games are stored.")
    assert stored >= GAMES
    swiss, knockout, league = (f"/tournaments/{each}" for each in held)
    bot = bots[0].partition("@")[0]
    tabs = ("", "/crosstable", "/games", "/games?forfeits=true", "/details")
    return [
        *("/", "/live", "/tournaments", "/leaderboards", "/leaderboards/dots", "/bots", "/play"),
        *("/workers", "/rules/words", "/print/words", f"/bots/{bot}", f"/bot-games/{bot}"),
        *(home + tab for home in (swiss, knockout, league) for tab in tabs),
        *(f"{swiss}/stage", f"{knockout}/stage?part=1", f"{knockout}/standings?page=20"),
        f"{league}/games?entrant=0&entrant=1",
        *(f"{api}/matches/{each}-0" for each in (held[0], words) for api in ("", "/api/v1")),
        *(
            f"/api/v1{path}"
            for path in ("/leaderboards/dots", f"{swiss}/standings", f"{swiss}/pairings")
        ),
    ]


def measure(site, visitor, path):
    cpu_before, times_ms = cpu_seconds(site), []
    for _ in range(REQUESTS):
        started = time.perf_counter()
        visitor.get(path).raise_for_status()
        times_ms.append(1000 * (time.perf_counter() - started))
    cpu_ms = 1000 * (cpu_seconds(site) - cpu_before) / REQUESTS
    print(f"{times_ms[0]:7.0f}{p95(times_ms):7.0f}{cpu_ms:7.0f}  {path}", flush=True)
    return p95(times_ms), cpu_ms


def main():
    with running_site() as site, site.visitor() as visitor:
        paths = fill(site)
        print(f"Milliseconds, over {REQUESTS} requests. CPU is the servers', without Redis's.")
        print(f"{'first':>7}{'p95':>7}{'CPU':>7}")
        slowest, costliest = map(max, zip(*[measure(site, visitor, p) for p in paths], strict=True))
    print(
        f"Slowest p95: {slowest:.0f} ms (target: under {TARGET_MS}). Most CPU: {costliest:.0f} ms."
    )
    return slowest >= TARGET_MS


if __name__ == "__main__":
    sys.exit(main())
