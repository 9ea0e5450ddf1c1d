"""What grows with the number of games: time for each, processes' memory, and Redis."""

from time import perf_counter

import redis

from benchmarks.desk import hall_processes, new_desk
from benchmarks.figures import show
from turnhall.runtime.limits import MB
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb

FEW, MANY = 20_000, 200_000
WORD_GAMES = 2000


def held_bytes(url):
    with redis.Redis.from_url(url) as server:
        memory = server.info("memory")
    return memory["used_memory"] - memory["mem_not_counted_for_evict"]


def play(game, bot, games):
    """Return the seconds and Redis's bytes for each game, and each role's peak memory in MB."""
    with new_desk() as desk, desk.kept_running() as welcome:
        before = held_bytes(welcome.redis_url)
        seconds = desk.run(game, bot, games)
        peaks = {role: sum(map(peak_mb, found)) for role, found in hall_processes().items()}
        return seconds / games, (held_bytes(welcome.redis_url) - before) / games, peaks


def peak_mb(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def create(games_a_pairing):
    """Return the seconds and Redis's bytes that it takes to start a round-robin of 100 bots."""
    request = pb.CreateTournamentRequest(
        settings=pb.TournamentSettings(
            name="large",
            ruleset=records_pb2.Ruleset(name="dots"),
            stages=[pb.Stage(format="round-robin", games=games_a_pairing)],
            pace_ms=60_000,
        ),
        entries=[pb.Entry(bot="house:random", name=str(number)) for number in range(100)],
        start=True,
    )
    with new_desk() as desk, desk.kept_running() as welcome:
        before, began = held_bytes(welcome.redis_url), perf_counter()
        games = desk.client.tournaments.CreateTournament(request).tournament.planned_games
        return games, perf_counter() - began, held_bytes(welcome.redis_url) - before


def main():
    for games, seconds, size in map(create, (2, 204)):
        show(f"creating a tournament of {games:,} games, s", [seconds], "{:.3f}", at_most=2)
        show("  Redis grows by, MB", [size / MB], "{:.2f}")
    # The short run goes before and after the long one, to even out a drift of the machine's.
    first, many, second = (play("dots", "./random_lines.py", n) for n in (FEW, MANY, FEW))
    ratio = 2 * many[0] / (first[0] + second[0])
    show(f"time for each of {MANY:,} games against {FEW:,}", [ratio], "{:.2f}x", at_most=1.1)
    for role, peak in many[2].items():
        print(f"  peak memory of {role}: {first[2][role]:.0f} MB, then {peak:.0f} MB")
    show("Redis for each Dots game, bytes", [first[1], many[1], second[1]], at_most=600)
    words = play("krestoslovitsa", "house:greedy", WORD_GAMES)
    show("Redis for each word game, bytes", [words[1]], at_most=2048)


if __name__ == "__main__":
    main()
