"""A worker is given only work that it can do."""

import json
import shutil
import sys

import pytest

from tests.operators.playing import PATIENT, finished, submit_passing
from tests.sharing.people import Slot, friendly
from tests.sharing.test_slots import commands_run
from tests.support.processes import wait_for
from turnhall.client.transfers import submit_bot
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb


def slot_with(hall, *tools, sandbox=True):
    abilities = {"tools": tools, "runs_submitted": sandbox}
    slot = Slot(hall, " ".join(["box", *tools]), abilities=abilities)
    slot.report()
    return slot


def upload(person, name, *, unchecked=False, run="cargo run"):
    return person.upload(name, unchecked=unchecked, **{"bot.toml": f'run = "{run}"'})


def version_of(person, reference):
    return person.client.bots.GetBot(bots_pb2.GetBotRequest(bot=reference)).versions[0]


@pytest.mark.parametrize(
    ("file", "text", "needs"),
    [
        ("a.py", "", ["sandbox"]),
        ("a.rs", "", ["cc", "rustc", "sandbox"]),
        ("a", "#!/usr/bin/env node\n", ["node", "sandbox"]),
    ],
)
def test_a_check_needs_its_languages_tools_and_the_sandbox(hall, anna, tmp_path, file, text, needs):
    bare = slot_with(hall, sandbox=False)
    (tmp_path / file).write_text(text + "\n")
    version = submit_bot(anna.client, tmp_path / file, file)
    assert (list(version.lacking), bare.take()) == (needs, "")
    assert slot_with(hall, *needs).take() == version.reference


def test_a_worker_of_release_1_is_given_no_bot_in_go(hall, anna):
    silent = Slot(hall, "old")
    go = upload(anna, "gopher", run="go run .")
    rust = upload(anna, "crab")
    assert silent.check() == rust
    assert silent.take() == ""
    assert slot_with(hall, "go").take() == go


def test_work_that_a_worker_cannot_do_blocks_nothing_behind_it(hall, anna, boris):
    plain = slot_with(hall)
    older, rusty = anna.upload("older"), upload(anna, "rusty")
    cup = hall.create(bots=(upload(boris, "own", unchecked=True), "house:random"))
    match = friendly(boris.client)
    assert [plain.take(), plain.take(), plain.take()] == [older, match.removesuffix("-0"), ""]
    full = slot_with(hall, "cargo")
    assert {full.take(), full.take()} == {rusty, cup}


def test_a_game_gives_way_only_to_work_that_its_worker_can_do(hall, anna):
    plain, full = slot_with(hall), slot_with(hall, "cargo")
    cup = hall.create(games=1000)
    assert plain.take() == full.take() == cup
    upload(anna, "rusty")
    assert not plain.work(9).others_wait
    assert full.work(9).give_way


def test_owners_take_turns_whatever_their_work_needs(hall, anna, boris):
    for tool in ("cargo", "make", "node"):
        upload(anna, tool, run=f"{tool} x")
    boris.upload("one"), boris.upload("two")
    slot = slot_with(hall, "cargo", "make", "node")
    owners = [slot.take().partition("/")[0] for _ in range(5)]
    assert owners == ["anna", "boris", "anna", "boris", "anna"]


def test_withdrawing_the_bot_that_nobody_can_run_frees_its_tournament(hall, anna):
    plain, rusty = slot_with(hall), upload(anna, "rusty", unchecked=True)
    cup = hall.create(bots=(rusty, "house:random", "house:greedy"))
    assert (plain.take(), list(hall.tournament(cup).lacking)) == ("", ["cargo"])
    hall.client().tournaments.WithdrawBot(pb.WithdrawBotRequest(tournament_id=cup, bot="rusty"))
    assert (plain.take(), list(hall.tournament(cup).lacking)) == (cup, [])


def test_tools_on_different_workers_do_not_add_up(hall, anna):
    slot_with(hall, "cargo"), slot_with(hall, "node")
    bots = [upload(anna, tool, unchecked=True, run=f"{tool} x") for tool in ("cargo", "node")]
    assert hall.tournament(hall.create(bots=bots)).lacking == ["cargo", "node"]


def test_a_claim_costs_the_same_with_ten_times_the_work_that_it_passes_over(hall, anna):
    bots = (upload(anna, "rusty", unchecked=True), "house:random")
    costs, abilities = [], ["game:dots", "sandbox"]
    hall.store.leases.claim("warm", abilities)
    for count in (5, 50):
        for number in range(count):
            friendly(hall.client(), bots, visitor=str(number))
        last = friendly(hall.client(), visitor=f"last of {count}")
        costs.append(commands_run(hall, lambda: hall.store.leases.claim("test", abilities)))
        assert last in [f"{held.item}-0" for held in hall.store.leases.held()]
    assert 0 < costs[1] <= costs[0]


def test_work_that_no_worker_can_do_says_so_to_its_owner_and_in_the_list(hall, anna, tmp_path):
    slot = slot_with(hall, "node")
    (tmp_path / "mine.java").write_text("class Mine {}")
    submit = ("bot", "submit", tmp_path / "mine.java", "--patience", 0)
    said = hall.cli(*submit, token=anna.token, status=3).stderr
    assert "waits for a worker that has java and javac." in said
    match = friendly(anna.client, (upload(anna, "rusty", unchecked=True), "house:random"))
    request = referee_pb2.GetMatchRequest(match_id=match)
    assert anna.client.referee.GetMatch(request).match.lacking == ["cargo"]

    slot.report()
    text = hall.cli("workers", token="").stdout
    assert "No worker can do the check work of 1 user. It needs one that has java and" in text
    assert "anna" not in text
    slot.report()
    seen = json.loads(hall.cli("workers", "--json").stdout)
    assert seen["workers"][0]["languages"] == ["python", "javascript"]
    unmet = [(each["lacking"], each["next"][0]["subject"]) for each in seen["unmet"]]
    assert unmet == [(["java", "javac"], "anna/mine@1"), (["cargo"], match)]


def test_a_start_waits_ten_minutes_for_a_check_that_no_worker_can_do(hall, anna):
    slot, cup = slot_with(hall), hall.create(start=False, open_entry=True)
    rusty = upload(anna, "rusty")
    anna.enter(cup, "anna/rusty")
    assert hall.change(cup, "start").awaits_checks
    assert hall.tournament(cup).lacking == ["cargo"]

    def has_started():
        # In steps that keep the worker listed.
        hall.skipped_ms += 10_000
        slot.report()
        return hall.tournament(cup).left_out

    wait_for(has_started, "the start")
    assert hall.skipped_ms >= 590_000
    assert "a worker that has cargo" in version_of(anna, rusty).check_output


def test_a_real_worker_passes_over_a_language_that_its_machine_lacks(hall, anna, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "sh").symlink_to(shutil.which("sh"))
    (programs / "python").symlink_to(sys.executable)
    rusty = upload(anna, "rusty")
    hall.start("worker", "--workers", 1, "--no-sandbox", PATH=str(programs))
    mine = submit_passing(hall, tmp_path, anna.token, "mine").reference
    finished(hall, hall.create(bots=(mine, "house:random"), **PATIENT))
    waiting = version_of(anna, rusty)
    assert (waiting.state, waiting.lacking) == (bots_pb2.VERSION_STATE_CHECKING, ["cargo"])
