"""Fields of small Python bots in each format, as whole commands from a stopped hall."""

from collections import defaultdict

from benchmarks.desk import new_desk
from benchmarks.fields import build_field, play_field
from benchmarks.figures import ROUNDS, ratios, show

TWO, THIRTY = "2 bots, 1,740 games", "round-robin of 30, 4 games a pairing"
SMALL, LARGE = "round-robin of 30", "round-robin of 300"
FIELDS = {
    TWO: (2, 1740),
    THIRTY: (30, 4),
    SMALL: (30, 2),
    "Swiss of 100": (100, 2, "swiss"),
    "double elimination of 100": (100, 2, "double-elimination"),
    LARGE: (300, 2),
}


def main():
    costs = defaultdict(list)
    with new_desk() as desk:
        build_field(desk, ".py", 300)
        for _ in range(ROUNDS):
            for name, field in FIELDS.items():
                costs[name].append(play_field(desk, ".py", *field))
    rates = {name: [cost.games_a_second for cost in found] for name, found in costs.items()}
    for name, found in costs.items():
        show(f"{name}: games/s", rates[name])
        show("  games for each CPU second", [cost.games_a_cpu_second for cost in found])
        show("  peak memory, MB", [cost.peak_mb for cost in found])
    show("time of 30 bots against 2", ratios(rates[TWO], rates[THIRTY]), "{:.2f}x", at_most=1.5)
    show("rate of 300 bots against 30", ratios(rates[LARGE], rates[SMALL]), "{:.2f}x", at_least=0.5)


if __name__ == "__main__":
    main()
