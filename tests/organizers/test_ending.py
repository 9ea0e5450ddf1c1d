"""Cancelling a match and finishing a ladder. The test does the worker's part."""

import json

import pytest

from tests.organizers.files import ask, by_name, cup, read_until, table
from tests.sharing.people import Person, Slot
from tests.support.acting_worker import batch
from tests.support.processes import run_cli, wait_for


@pytest.fixture
def anna(idle_hall):
    anna = Person(idle_hall, "anna")
    anna.submit("bot")
    return anna


def test_a_cancelled_match_is_nobodys_loss_in_logs_records_exports_or_ratings(
    idle_hall, anna, tmp_path
):
    hall, slot = idle_hall, Slot(idle_hall)
    tournament = hall.create(["anna/bot", "house:random"], games=6)
    slot.take()
    match = slot.run.games[0].match_id
    assert "organizer" in hall.cli("match", "cancel", match, token=anna.token, status=2).stderr
    assert ask(hall, "match", "cancel", match) == {"match": match, "cancelled": True}
    slot.release()
    slot.play_out()
    hall.finish(tournament)

    games = {game["match"]: game for game in ask(hall, "bot", "logs", "anna/bot")["matches"]}
    assert (games[match]["result"], games[match]["forfeit"]) == ("cancelled", "")
    told = hall.cli("bot", "logs", match).stdout
    assert "cancelled this match" in told and "forfeits" not in told
    assert "was cancelled" in hall.cli("bot", "record", match).stderr

    said = hall.cli("tournament", "export", tournament, "--out", tmp_path / "out").stderr
    assert "1 ended by being cancelled" in said
    assert len(table(tmp_path / "out/games.csv")) == 6
    rated = by_name(json.loads(run_cli("rate", tmp_path / "out/games.csv", "--json").stdout))
    for name, row in by_name(ask(hall, "tournament", "show", tournament)).items():
        for key in ("wins", "points", "rating", "rating_low", "rating_high"):
            assert rated[name][key] == pytest.approx(row[key], abs=0.01)
        assert not any(row["forfeits"].values())


def test_play_says_that_its_match_was_cancelled_and_blames_no_bot(idle_hall, anna, start):
    hall, slot = idle_hall, Slot(idle_hall)
    playing = start(hall, "play", "dots", "anna/bot", "house:random")
    wait_for(slot.take, "the match")
    hall.cli("match", "cancel", match := slot.run.games[0].match_id)
    shown, said = playing.communicate(timeout=60)
    assert (playing.returncode, "forfeit" in shown) == (1, False)
    assert f"cancelled match {match}" in said
    [entry] = [e for e in ask(hall, "user", "audit")["entries"] if e["action"] == "cancel match"]
    assert (entry["user"], entry["detail"]) == ("admin", match)
    assert "organizer" in hall.cli("user", "audit", token=anna.token, status=2).stderr
    assert "name a tournament" in hall.cli("tournament", "audit", "", status=2).stderr


def test_logs_give_the_slowest_moves_cpu_time_and_tell_organizers_the_worker(idle_hall, anna):
    hall, slot = idle_hall, Slot(idle_hall)
    hall.create(["anna/bot", "anna/bot"])
    slot.take()
    match = slot.run.games[0].match_id
    moves = batch(match, [(0, "a1-b1"), (1, "a2-b2"), (0, "resign")], cpu_ms=[5, 1, 12])
    moves.times_ms[:] = [9, 1, 950]
    slot.send(moves, worker="box:7")
    own = hall.cli("bot", "logs", match, token=anna.token).stdout
    assert "move 3: 950 ms, with 12 ms of CPU time" in own and "box:7" not in own
    assert "on the worker box:7" in hall.cli("bot", "logs", match).stdout


def test_a_finished_ladder_ends_its_run_as_a_success(idle_hall, tmp_path, start):
    file = cup(tmp_path, name="up", format="ladder", games_per_hour=60)
    assert "at most 60 games an hour" in run_cli("run", file, "--dry-run").stdout
    running = start(idle_hall, "run", file, "--json")
    read_until(running.stderr, "turnhall tournament finish")
    assert ask(idle_hall, "tournament", "finish", "up")["state"] == "finished"
    result = json.loads(running.communicate(timeout=60)[0])
    assert (running.returncode, result["state"], result["games_per_hour"]) == (0, "finished", 60)
