"""Bots that use 10 ms a move: how much of the cores they get, and what a second worker adds.

The time is that of a whole `turnhall run` that joins a running hall.
"""

from benchmarks.desk import CORES, cpu_seconds, hall_processes, new_desk
from benchmarks.figures import ROUNDS, ratios, show

GAMES_A_WORKER = 360
SPINNING_S_A_GAME = 40 * 0.01


def play(workers):
    """Return the games a second, and the processor time of the bots and of each role, in cores."""
    with new_desk() as desk, desk.kept_running(workers):
        roles, games = hall_processes(), GAMES_A_WORKER * workers
        before = {role: cpu_seconds(processes) for role, processes in roles.items()}
        seconds = desk.run("dots", "./spins.py", games)
        used = {role: cpu_seconds(processes) - before[role] for role, processes in roles.items()}
        below = [each for slot in roles["worker"][1:] for each in slot.children(recursive=True)]
        used["bots"] = cpu_seconds(each for each in below if each.name().startswith("python"))
        used["sandbox"] = cpu_seconds(below) - used["bots"]
        used["command, and idle"] = seconds * workers - sum(used.values())
        used["spinning"] = games * SPINNING_S_A_GAME
        return games / seconds, {name: time / seconds / workers for name, time in used.items()}


def main():
    rounds = {workers: [] for workers in sorted({1, min(2, len(CORES)), len(CORES)})}
    for _ in range(ROUNDS):
        for workers, found in rounds.items():
            found.append(play(workers))

    def shares(name):
        return [used[name] for _, used in rounds[len(CORES)]]

    show(f"share of {len(CORES)} cores that the bots get", shares("bots"), "{:.1%}", at_least=0.96)
    show("  without their reading and writing of pipes", shares("spinning"), "{:.1%}")
    for role in ("worker", "coordinator", "sandbox", "redis", "command, and idle"):
        show(f"  share of the {role}", shares(role), "{:.1%}")
    if 2 in rounds:
        one, two = ([rate for rate, _ in rounds[workers]] for workers in (1, 2))
        show("2 workers against 1", ratios(two, one), "{:.2f}x", at_least=1.8)


if __name__ == "__main__":
    main()
