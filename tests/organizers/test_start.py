"""What the commands say of a start that waits, of who is left out, and of overloaded workers."""

import json

from tests.organizers.files import ask, cup, read_until
from tests.sharing.people import Person, Slot
from tests.support.processes import wait_for
from turnhall.cli.common.tournaments import steps
from turnhall.tournaments.file import read_tournament_file

WAITS = "It starts once the versions submitted in time are checked."
REASON = "anna/bot@1 failed its check, so it can't play."


def test_run_waits_for_checks_and_names_who_is_left_out(idle_hall, tmp_path, start):
    hall, slot = idle_hall, Slot(idle_hall)
    Person(hall, "anna").upload("bot")
    file = cup(tmp_path, name="cup", bots=["house:greedy", "house:random", "anna/bot"])
    running = start(hall, "run", file, "--json")
    read_until(running.stderr, WAITS)
    assert WAITS in hall.cli("tournament", "show", "cup").stdout
    started = hall.cli("tournament", "start", "cup", "--json")
    assert json.loads(started.stdout)["awaits_checks"]
    assert WAITS in started.stderr and "No worker" in started.stderr

    slot.check(games=())
    wait_for(slot.take, "the start")
    slot.release(overloaded_games=2)
    left_out = [{"name": "bot", "bot": "anna/bot", "reason": REASON}]
    assert ask(hall, "tournament", "start", "cup")["left_out"] == left_out
    assert REASON in hall.cli("tournament", "start", "cup").stdout
    assert f"bot is left out: {REASON}" in read_until(running.stderr, "workers are overloaded")
    slot.play_out()
    result = json.loads(running.communicate(timeout=60)[0])
    assert (running.returncode, result["state"], result["awaits_checks"]) == (0, "finished", False)
    assert (result["left_out"], result["overloaded_games"]) == (left_out, 2)
    assert result["overload_time"] >= result["start_time"]
    watched = hall.cli("tournament", "watch", "cup", token="")
    assert REASON in watched.stdout and "overloaded in 2 games" in watched.stderr


def test_a_run_that_waited_for_a_check_is_resumed_after_it(idle_hall, tmp_path):
    anna = Person(idle_hall, "anna")
    anna.submit("bot")
    anna.upload("bot", "# better")
    file = read_tournament_file(cup(tmp_path, bots=["house:random", "anna/bot"]))

    def run():
        return steps.create(idle_hall.client(), file, {}, start=True, resume=True).id

    first = run()
    Slot(idle_hall).check()
    anna.upload("bot", "# only tried out", unchecked=True)
    assert run() == first
