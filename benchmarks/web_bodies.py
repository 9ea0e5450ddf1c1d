"""What large and stalled bodies from a stranger cost the site, in processor time and memory."""

import contextlib
import time

import psutil

from benchmarks.figures import ROUNDS, show
from benchmarks.web_hall import running_site
from tests.web.running import Site

SIZE = 3_900_000
STALLED = 100
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
LARGE = (
    ("/api/v1/tournaments", JSON, b'{"entries": [' + b"{}," * (SIZE // 3) + b"{}]}"),
    ("/api/v1/matches", JSON, b'{"seats": [' + b"{}," * (SIZE // 3) + b"{}]}"),
    ("/sign-in", FORM, b"token=" + b"%41" * (SIZE // 3)),
    ("/play", FORM, b"rules=" + b"%41" * (SIZE // 3)),
)


def cpu_ms(site, path, kind, body):
    process = psutil.Process(site.process.pid)
    before = sum(process.cpu_times()[:2])
    with contextlib.closing(site.begin(path, len(body), body, {"Content-Type": kind})) as sent:
        assert 400 <= sent.getresponse().status < 500
    return 1000 * (sum(process.cpu_times()[:2]) - before)


def stalled_mb(site, path, kind, body):
    """Before, and with each body one byte short. They come from as many addresses."""
    process = psutil.Process(site.process.pid)
    before = process.memory_info().rss
    with contextlib.ExitStack() as connections:
        for number in range(STALLED):
            headers = {"Content-Type": kind, "X-Forwarded-For": f"192.0.2.{number}"}
            connections.callback(site.begin(path, len(body), body[:-1], headers).close)
        time.sleep(3)
        return before / 2**20, process.memory_info().rss / 2**20


def main():
    with running_site() as first:
        for case in LARGE:
            site = Site(first.hall)
            site.get("/")
            before, after = stalled_mb(site, *case)
            show(f"{case[0]}: MB with {STALLED} stalled, from {before:.0f}", [after])
            site.stop()
            show(f"{case[0]}: CPU ms for 3.9 MB", [cpu_ms(first, *case) for _ in range(ROUNDS)])


if __name__ == "__main__":
    main()
