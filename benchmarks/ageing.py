"""What a call costs in a young hall, and in one ten times as old or as large.

The coordinator and the referee run in this process, on a Redis of their own. Games are resigned
after an opening of four moves, so nearly all are distinct and each leaves its fingerprints.
"""

import asyncio
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.figures import show
from tests.ageing.roles import HOUSE, Roles
from tests.support.redis_server import LocalRedis

GAMES, CUPS, FRIENDLIES, REMOTE_BOTS = 10_000, 300, 200, 10
BOTS, TURNS = 16, 50


@contextlib.contextmanager
def new_hall():
    with tempfile.TemporaryDirectory(prefix="turnhall-bench-") as folder:
        server = LocalRedis(Path(folder, "redis"))
        try:
            yield Roles(server.url, Path(folder, "files"))
        finally:
            server.kill()


def redis_work(roles):
    """The commands that Redis has run, with those in scripts, and its seconds of CPU."""
    info = roles.redis.info()
    return info["total_commands_processed"], info["used_cpu_user"] + info["used_cpu_sys"]


def cost(roles, act, rounds=9):
    """`act` is a context manager that prepares a round, and yields what to measure."""
    samples = []
    for _ in range(rounds):
        with act() as measured:
            (commands, redis_s), began = redis_work(roles), time.process_time()
            measured()
            own_s, (commands_now, redis_s_now) = time.process_time() - began, redis_work(roles)
        samples.append((commands_now - commands - 1, 1000 * (own_s + redis_s_now - redis_s)))
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def compare(what, young, old):
    print(f"{what}: {young[0]:,.0f} commands and {young[1]:.1f} ms of CPU, ", end="")
    print(f"then {old[0]:,.0f} and {old[1]:.1f}", flush=True)


def ladder(roles):
    cup, costs = roles.create(bots=HOUSE[:1] * BOTS, openings=4), {}
    calls = {
        "a restart's first sweep and standings": lambda new: (
            new.director.advance(cup),
            new.standings(cup),
        ),
        "a page of 50 archived games": lambda new: new.page(tournament_id=cup, page_size=50),
        "a page of one entrant's": lambda new: new.page(tournament_id=cup, entrants=[0]),
        "a page of forfeits": lambda new: new.page(tournament_id=cup, forfeits_only=True),
        "an archived replay": lambda new: new.match(f"{cup}-5000"),
    }
    at_start = roles.redis_bytes()
    for games in (GAMES, 10 * GAMES):
        roles.play(games - roles.store.results.count(cup), forfeits={3})
        roles.change(cup, "archive")
        size = (roles.redis_bytes() - at_start) / games
        show(f"  Redis for each of {games:,} archived games, bytes", [size], "{:.1f}", at_most=20)
        for what, call in calls.items():

            @contextlib.contextmanager
            def restarted(call=call):
                roles.redis.delete(f"th:view:standings:{cup}")
                new = roles.another()
                yield lambda: call(new)

            costs.setdefault(what, []).append(cost(roles, restarted))
    for what, (young, old) in costs.items():
        compare(f"  {what}", young, old)
    roles.change(cup, "finish")
    show("  once it has finished, bytes", [(roles.redis_bytes() - at_start) / games], "{:.1f}")


def round_robin(roles, bots, games):
    """With few games for each two bots, the tally and the entrants outweigh the games."""
    at_start = roles.redis_bytes()
    cup = roles.create("round-robin", HOUSE[:1] * bots, games, openings=4)
    played = len(roles.play())
    roles.change(cup, "archive")
    what = f"an archived round-robin of {bots} bots, {played:,} games, bytes each"
    show(what, [(roles.redis_bytes() - at_start) / played], "{:.1f}", at_most=20)


def leaderboard(roles, added):
    for _ in range(added):
        roles.create("round-robin", HOUSE[:2])
        roles.play()
    cup = roles.create()
    roles.play(2000)
    roles.leaderboard()

    @contextlib.contextmanager
    def refresh():
        roles.play(10)
        yield roles.leaderboard

    found = cost(roles, refresh)
    roles.change(cup, "finish")
    return found


def claim(roles, added):
    for _ in range(added):
        roles.friendly()

    @contextlib.contextmanager
    def claiming():
        leases = []
        yield lambda: leases.append(roles.store.leases.claim("bench"))
        roles.store.leases.end(leases[0].token, "released")

    return cost(roles, claiming, rounds=99)


async def remote_looks(roles, count):
    """How often the other waiting bots look for a turn, for each turn that one bot is given."""
    requests, looks, turns = [], [], roles.referee._remote.turns
    for number in range(count + 1):
        requests.append(roles.remote_bot(f"far{number}"))
    roles.referee._remote.turns = lambda *arguments: looks.append(1) or turns(*arguments)
    waiting = [asyncio.create_task(roles.referee.TakeTurns(each, None)) for each in requests[1:]]
    await asyncio.sleep(2)
    counts = []
    for is_playing in (False, True):
        looks.clear()
        began = time.monotonic()
        for turn in range(1, TURNS + 1):
            if is_playing:
                await asyncio.to_thread(roles.friendly, [requests[0].bot] * 2)
            await asyncio.sleep(began + turn / 10 - time.monotonic())
        counts.append(len(looks))
    for task in waiting:
        task.cancel()
    return counts


def main():
    print(f"a running ladder of {BOTS} bots, at {GAMES:,} games and at ten times that")
    with new_hall() as roles:
        ladder(roles)
    for bots, games in ((4, 1000), (100, 2)):
        with new_hall() as roles:
            round_robin(roles, bots, games)
    with new_hall() as roles:
        costs = [leaderboard(roles, added) for added in (CUPS, 9 * CUPS)]
        compare(f"a leaderboard's refresh after {CUPS} tournaments, and ten times that", *costs)
    with new_hall() as roles:
        costs = [claim(roles, added) for added in (FRIENDLIES, 9 * FRIENDLIES)]
        compare(f"a claim with {FRIENDLIES} friendlies waiting, and ten times that", *costs)
    for count in (REMOTE_BOTS, 10 * REMOTE_BOTS):
        with new_hall() as roles:
            idle, busy = asyncio.run(remote_looks(roles, count))
        print(f"{count} waiting remote bots look {idle} times in 5 s, ", end="")
        print(f"and {busy} times while another gets {TURNS} turns")


if __name__ == "__main__":
    main()
