"""How long a backup makes Redis pause, in a hall with many finished friendly matches.

One match is played, and its keys are copied under other ids. During each backup a ladder is played
and new friendly matches finish. The pause is Redis's longest command, by its own slow log.
"""

import contextlib
import multiprocessing
import tempfile
import time

from benchmarks.ageing import new_hall
from benchmarks.figures import ROUNDS, ratios, show
from tests.ageing.roles import Roles
from turnhall.runtime.limits import MB
from turnhall_services.backup import copying

FEW, MANY = 50_000, 200_000
_COPY = """
for number = tonumber(ARGV[2]), tonumber(ARGV[3]) - 1 do
  for _, part in ipairs({'', ':document', ':done', ':records'}) do
    redis.call('COPY', 'th:t:' .. ARGV[1] .. part, string.format('th:t:%010x%s', number, part))
  end
end
"""


def keep_playing(redis_url, folder, has_begun, stop):
    roles = Roles(redis_url, folder)
    while not stop.wait(0.1):
        roles.friendly()
        roles.play(20)
        has_begun.set()


@contextlib.contextmanager
def play_going_on(roles):
    spawn = multiprocessing.get_context("spawn")
    has_begun, stop = spawn.Event(), spawn.Event()
    arguments = (roles.redis_url, roles.folder, has_begun, stop)
    (player := spawn.Process(target=keep_playing, args=arguments)).start()
    try:
        assert has_begun.wait(60)
        yield
    finally:
        stop.set()
        player.join()


def back_up(roles):
    """Return the longest command's ms, the backup's seconds, and the MB that Redis's peak rose."""
    client = roles.redis
    with play_going_on(roles), tempfile.TemporaryFile() as file:
        client.slowlog_reset()
        peak, began = client.info()["used_memory_peak"], time.perf_counter()
        copying.back_up(roles.store, file)
        seconds = time.perf_counter() - began
        longest_us = max(entry["duration"] for entry in client.slowlog_get(-1))
        return longest_us / 1000, seconds, (client.info()["used_memory_peak"] - peak) / MB


def main():
    with new_hall() as roles:
        for name, value in (("slowlog-log-slower-than", 500), ("slowlog-max-len", 100_000)):
            roles.redis.config_set(name, value)
        # Its forks would be counted as pauses.
        roles.redis.config_set("auto-aof-rewrite-percentage", 0)
        played = roles.friendly().partition("-")[0]
        roles.play()
        roles.create(openings=4)
        pauses = []
        for start, stop in ((0, FEW), (FEW, MANY)):
            for first in range(start, stop, 1000):
                roles.redis.eval(_COPY, 0, played, first, first + 1000)
            pause_ms, seconds, growth = zip(*(back_up(roles) for _ in range(ROUNDS)), strict=True)
            show(f"Redis's longest pause, with {stop:,} friendly matches, ms", pause_ms, "{:.1f}")
            show("  the whole backup, s", seconds, "{:.1f}")
            show("  Redis's peak memory rises by, MB", growth, "{:.1f}")
            pauses.append(pause_ms)
        show("the pause at four times the size", ratios(*pauses[::-1]), "{:.2f}x", at_most=2)


if __name__ == "__main__":
    main()
