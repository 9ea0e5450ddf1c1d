"""Versions checked in a minute, by one slot."""

import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.figures import ROUNDS, show
from turnhall.bots.bundle import pack
from turnhall_workers.builds import check_bot, prepare
from turnhall_workers.sandbox import Sandbox

CHECKS = 10
SOURCE = "from turnhall.sdk import run\nrun(lambda turn: turn.legal_moves()[0])\n"


def checks_a_minute(source, sandbox):
    """Each version is new, so it is built too."""
    with tempfile.TemporaryDirectory() as folder:
        path, began = Path(folder, "mine.py"), perf_counter()
        for number in range(CHECKS):
            path.write_text(f"{source}# {folder} {number}\n")
            bundle = pack(path)
            report = check_bot(prepare(bundle.path, bundle.hash, sandbox, trusted=False), sandbox)
            if not report.passed:
                raise SystemExit(report.text)
        return 60 * CHECKS / (perf_counter() - began)


def main():
    sandbox = Sandbox.detect()
    checks_a_minute(SOURCE, sandbox)
    for title, games in (("that names Dots", "# turnhall: games = dots\n"), ("of any game", "")):
        rates = [checks_a_minute(SOURCE + games, sandbox) for _ in range(ROUNDS)]
        show(f"An SDK bot {title}, checks a minute on one slot", rates)


if __name__ == "__main__":
    main()
