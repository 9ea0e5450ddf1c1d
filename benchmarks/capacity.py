"""How many games one referee and one Redis take from clients that replay finished ones.

The clients share the cores with the servers, so each server's own ceiling is also worked out from
the processor time that it used.
"""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

import psutil

from benchmarks.desk import cpu_seconds
from benchmarks.figures import ROUNDS, show
from tests.support.acting_worker import ActingWorker, batch
from tests.support.hall import Hall
from tests.support.processes import kill_tree
from tests.support.redis_server import LocalRedis

CLIENTS = 3
# For each game: how many to replay, and how many a worker would send at once.
LOADS = {"dots": (20_000, 40), "krestoslovitsa": (2000, 10)}
BOTS = ("house:greedy", "house:greedy")


def replay(hall, batches, at_once):
    worker = ActingWorker(hall.client(hall.worker_token))
    while games := worker.claim():
        renew_at = perf_counter() + 1
        for game in games:
            batches[game.number].match_id = game.match_id
        groups = [games[start : start + at_once] for start in range(0, len(games), at_once)]
        for group in groups:
            for verdict in worker.send(*(batches[game.number] for game in group)):
                if verdict.HasField("refusal"):
                    raise SystemExit(f"The referee refused a game: {verdict.refusal.message}")
            if perf_counter() > renew_at:
                worker.renew()
                renew_at = perf_counter() + 1
        worker.release(game_ms=2)


def measure(hall, servers, game, games, at_once):
    worker = hall.start("worker")
    hall.finish(played := hall.create(BOTS, game, games=games, seed="1"), seconds=900)
    kill_tree(worker)
    records = [match.record for match in hall.exported(played)]
    batches = [batch("", [(m.seat, m.move) for m in record.moves]) for record in records]
    rates, ceilings = [], {name: [] for name in servers}
    for _ in range(ROUNDS):
        cup = hall.create(BOTS, game, games=games, seed="1")
        before = {name: cpu_seconds([process]) for name, process in servers.items()}
        began = perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(lambda _: replay(hall, batches, at_once), range(CLIENTS)))
        rates.append(hall.finish(cup).tournament.games / (perf_counter() - began))
        for name, process in servers.items():
            ceilings[name].append(games / max(0.01, cpu_seconds([process]) - before[name]))
    show(f"{game}: games/s taken from {CLIENTS} replaying clients", rates)
    for name, found in ceilings.items():
        show(f"  games for each second of {name}'s processor time", found)


def main():
    with tempfile.TemporaryDirectory(prefix="turnhall-bench-") as folder:
        redis = LocalRedis(Path(folder, "redis"))
        hall = Hall(Path(folder), redis.url)
        try:
            hall.start_servers()
            started = {"the referee": hall.referee, "the coordinator": hall.coordinator}
            servers = {
                n: psutil.Process(p.pid) for n, p in (started | {"Redis": redis.process}).items()
            }
            for game, load in LOADS.items():
                measure(hall, servers, game, *load)
        finally:
            hall.stop()
            redis.kill()


if __name__ == "__main__":
    main()
