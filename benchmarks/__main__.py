"""Runs the benchmarks named, or all of them, each in a process of its own."""

import subprocess
import sys

ALL = [
    *("throughput", "thinking", "growth", "ageing", "latency", "startup", "capacity", "sharing"),
    *("many_bots", "beside_fastchess"),
    *("checks", "durability", "deadline", "word_moves", "swiss", "rating"),
    *("dots_solver", "dots_strength", "words_strength", "win_chances"),
    *("added_games", "tuning", "verdicts"),
    *("web_pages", "web_viewers", "web_bodies", "publishing", "backup"),
]

failed = []
for name in sys.argv[1:] or ALL:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
