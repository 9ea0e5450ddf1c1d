"""How long a backup makes Redis pause, in a hall with many finished friendly matches.

One match is played, and its keys are copied under other ids. During each backup a ladder is played
and new friendly matches finish. The pause is the script that takes the moment, by Redis's slow log.
The longest of all commands grows with their number on a shared machine, so it has no target.
"""

import contextlib
import multiprocessing
import re
import tempfile
import time
from unittest import mock

from benchmarks.ageing import new_hall
from benchmarks.figures import ROUNDS, ratios, show
from tests.ageing.roles import Roles
from turnhall.runtime.limits import MB
from turnhall_services.backup import copying
from turnhall_services.store import snapshot

FEW, MANY = 50_000, 200_000
_SLOW_US = 100
# No other script starts with these two sizes.
_CUT = re.compile(rb"EVALSHA \w+ 0 5000 1( |$)")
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


def logging_the_cut(client):
    """It can be too quick for the slow log, and a log of every command would swell Redis."""
    cut = snapshot._cut

    def logged(*arguments):
        client.config_set("slowlog-log-slower-than", 0)
        try:
            return cut(*arguments)
        finally:
            client.config_set("slowlog-log-slower-than", _SLOW_US)

    return mock.patch.object(snapshot, "_cut", logged)


def back_up(roles):
    """Return the pause's and the longest command's ms, the seconds, and the rise of Redis's MB."""
    client = roles.redis
    with play_going_on(roles), logging_the_cut(client), tempfile.TemporaryFile() as file:
        client.slowlog_reset()
        peak, began = client.info()["used_memory_peak"], time.perf_counter()
        copying.back_up(roles.store, file)
        seconds = time.perf_counter() - began
        slow = [(entry["duration"] / 1000, entry["command"]) for entry in client.slowlog_get(-1)]
        pause_ms = max(ms for ms, command in slow if _CUT.match(command))
        return pause_ms, max(slow)[0], seconds, (client.info()["used_memory_peak"] - peak) / MB


def main():
    with new_hall() as roles:
        for name, value in (("slowlog-log-slower-than", _SLOW_US), ("slowlog-max-len", 100_000)):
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
            rounds = [back_up(roles) for _ in range(ROUNDS)]
            pause_ms, longest_ms, seconds, growth = zip(*rounds, strict=True)
            show(f"Redis's pause, with {stop:,} friendly matches, ms", pause_ms, "{:.2f}")
            show("  its longest command of any kind, ms", longest_ms, "{:.1f}")
            show("  the whole backup, s", seconds, "{:.1f}")
            show("  Redis's peak memory rises by, MB", growth, "{:.1f}")
            pauses.append(pause_ms)
        show("the pause at four times the size", ratios(*pauses[::-1]), "{:.2f}x", at_most=2)


if __name__ == "__main__":
    main()
