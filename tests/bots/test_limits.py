"""Each limit on a running bot, just inside and just past its edge."""

import shutil
from pathlib import Path

import pytest

from tests.bots.running import bot, play, python
from turnhall.runtime.limits import MB
from turnhall_workers.sandbox import Limits, Program

# Python itself holds about 5 MB of this.
SMALL = Limits(memory_mb=100)
# Memory is sampled, so the game must last a moment.
UNHURRIED = bot("sleeps", 0.03)

NODE_BOT = """
let garbage;
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const message = JSON.parse(line);
  for (let i = 0; i < 200; i++) garbage = new Array(100000).fill(i);
  if (message.start) console.log("ready");
  if (message.turn) console.log(message.turn.dots.free[0]);
});
"""
JAVA_BOT = """
public class Bot {
  static byte[] garbage;
  public static void main(String[] arguments) {
    var input = new java.util.Scanner(System.in);
    while (input.hasNextLine()) {
      String line = input.nextLine();
      for (int i = 0; i < 200; i++) garbage = new byte[1 << 20];
      if (line.contains("\\"start\\"")) System.out.println("ready");
      int free = line.indexOf("\\"free\\"");
      if (free > 0) System.out.println(line.substring(free + 9, free + 14));
    }
  }
}
"""


@pytest.mark.parametrize("way", ["heap", "children", "mapping", "last_thread"])
def test_too_much_memory_is_a_forfeit(pool, way):
    played = play(pool, bot("takes_memory", way, 104), UNHURRIED, limits=SMALL)
    assert played.forfeits == [(0, "memory")]
    assert "100 MB" in played.detail


@pytest.mark.parametrize("way", ["memfd", "half_in_tmp"])
def test_the_sandbox_also_caps_memory_that_no_process_maps(confined, way):
    played = play(confined, bot("takes_memory", way, 104), UNHURRIED, limits=SMALL)
    assert played.forfeits == [(0, "memory")]


@pytest.mark.parametrize("way", ["heap", "children", "shared_by_forks", "heap_and_commands"])
def test_memory_within_the_limit_is_allowed(pool, way):
    assert play(pool, bot("takes_memory", way, 80), limits=SMALL).forfeits == []


def test_an_allocation_that_is_refused_outright_counts_as_memory(confined):
    played = play(confined, bot("takes_memory", "heap", 2000), limits=SMALL)
    assert played.forfeits == [(0, "memory")]
    assert "MemoryError" in played.detail


@pytest.mark.parametrize(("children", "forfeits"), [(63, []), (64, [(0, "crash")])])
def test_a_bot_may_be_64_processes(confined, children, forfeits):
    played = play(confined, bot("forks", children), bot("forks", 63))
    assert played.forfeits == forfeits
    assert ("BlockingIOError" in played.detail) == bool(forfeits)


@pytest.mark.parametrize(("extra", "forfeits"), [(0, []), (1, [(0, "crash")])])
def test_tmp_holds_64_mb(confined, extra, forfeits):
    played = play(confined, bot("fills_tmp", 64 * MB + extra), None)
    assert played.forfeits == forfeits
    assert ("No space left" in played.detail) == bool(forfeits)


def test_a_bot_cannot_raise_its_limits(confined):
    kinds = [f"RLIMIT_{kind}" for kind in ("NPROC", "DATA", "NOFILE", "CORE", "NICE", "RTPRIO")]
    script = f"import resource as r; print(*(r.getrlimit(getattr(r, k))[1] for k in {kinds}))"
    assert f'"65 {2560 * MB} 256 0 0 0"' in play(confined, python("-c", script), None).detail


def test_an_operator_can_change_the_defaults(monkeypatch):
    assert Limits() == Limits(memory_mb=512, processes=64, tmp_mb=64, start_time_ms=10_000)
    monkeypatch.setenv("TURNHALL_LIMIT_BOT_PROCESSES", "8")
    assert Limits().processes == 8


@pytest.mark.parametrize(
    ("tool", "file", "source"),
    [("node", "bot.js", NODE_BOT), ("java", "Bot.java", JAVA_BOT)],
    ids=["node", "java"],
)
def test_runtimes_that_make_garbage_fit_the_default_limits(confined, tmp_path, tool, file, source):
    if not (found := shutil.which(tool)) or (tool == "java" and not shutil.which("javac")):
        pytest.skip(f"{tool} is not installed.")
    (tmp_path / file).write_text(source)
    executable = Path(found).resolve()
    program = Program((str(executable), file), tmp_path, (executable.parents[1],))
    played = play(confined, program, limits=Limits(start_time_ms=60_000))
    assert (played.forfeits, played.end.logs[0]) == ([], b"")
