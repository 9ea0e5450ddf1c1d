"""The commands on a local hall, which each starts and stops by itself."""

import json
import signal
import urllib.request

import psutil

from tests.organizers.files import FIRST_FREE, cup, read_until, write
from tests.support.processes import is_listening, run_cli, wait_for


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def test_one_seed_gives_the_same_games_on_one_worker_and_on_two(tmp_path):
    write(tmp_path / "mine.py", FIRST_FREE)
    bots = ["mine.py", "house:random", "house:greedy"]
    file = cup(tmp_path, bots=bots, games=20, openings=2, seed=7)
    exports = []
    for workers in ("1", "2"):
        out = tmp_path / f"out-{workers}"
        run_cli("run", file, "--workers", workers, "--data", tmp_path / workers, "--out", out)
        exports.append({path.name: path.read_text() for path in out.rglob("[!.]*.*")})
    assert len(exports[0]) == 62
    assert exports[0] == exports[1]


def test_the_demo_ends_in_both_leaderboards_and_then_serves_a_ladder(tmp_path, start):
    arguments = ("--serve", "--http", "127.0.0.1:0", "--json", "--data", tmp_path)
    process = start(None, "demo", *arguments, real=True)
    result = json.loads(process.stdout.readline())
    assert [board["game"] for board in result["leaderboards"]] == ["dots", "krestoslovitsa"]
    for board, tournament in zip(result["leaderboards"], result["tournaments"], strict=True):
        assert (tournament["state"], tournament["games"]) == ("finished", board["games"])
        assert [row["name"] for row in board["standings"]][2:] == ["house:random"]
    address = read_until(process.stderr, "Web:").rpartition("http://")[2].partition("/")[0]
    wait_for(lambda: is_listening(address), "the site")
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with browser.open(f"http://{address}/api/v1/tournaments", timeout=60) as page:
        ladder = json.load(page)["tournaments"][0]
    assert "RUNNING" in ladder["state"].upper()
    processes = family(process)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert not psutil.wait_procs(processes, timeout=10)[1]
    listed = json.loads(run_cli("tournament", "list", "--json", "--data", tmp_path).stdout)
    assert [each["state"] for each in listed["tournaments"]] == ["paused", "finished", "finished"]
