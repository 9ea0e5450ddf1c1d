"""A tournament in steps, with authors who enter it."""

import datetime
import json
import signal

import pytest

from tests.organizers.files import (
    EXAMPLES,
    FIRST_FREE,
    LAST_FREE,
    ask,
    by_name,
    cup,
    read_until,
    table,
    write,
)
from tests.support.processes import wait_for
from turnhall.client.transfers import submit_bot
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb


def submit(hall, token, path, source):
    client = hall.client(token)
    reference = submit_bot(client, write(path, source), path.name).reference
    request = bots_pb2.GetBotRequest(bot=reference)
    wait_for(
        lambda: client.bots.GetBot(request).versions[0].state == bots_pb2.VERSION_STATE_PASSED,
        f"the check of {reference}",
    )


@pytest.fixture(scope="module")
def anna(hall, tmp_path_factory):
    token = hall.add_user("anna")
    submit(hall, token, tmp_path_factory.mktemp("anna") / "deep.py", FIRST_FREE)
    return token


def test_a_whole_life_is_in_the_audit_log(hall, anna, tmp_path):
    olga = hall.add_user("olga", "organizer")

    def step(*arguments, token=olga):
        return ask(hall, "tournament", *arguments, token=token)

    created = step("create", cup(tmp_path, name="life", entry="open", games=100_000))
    assert (created["state"], created["bots"], created["organizer"]) == ("created", 2, "olga")
    assert step("enter", "life", "deep", token=anna)["bots"] == 3
    assert (
        "only an organizer" in hall.cli("tournament", "start", "life", token=anna, status=2).stderr
    )
    assert step("start", created["id"])["state"] == "running"
    wait_for(lambda: hall.tournament("life").tournament.games, "a game")
    assert step("pause", "life")["state"] == "paused"
    step("withdraw", "life", "anna/deep", token=anna)
    assert step("resume", "life")["state"] == "running"
    assert step("cancel", "life")["state"] == "cancelled"
    assert step("archive", "life")["archived"]
    shown = step("watch", "life", token="")
    assert by_name(shown)["deep"]["withdrawn"]
    assert step("export", "life", "--out", tmp_path / "out")["games"] == shown["games"] > 0
    assert len(list((tmp_path / "out/sheets").iterdir())) == shown["games"]
    assert step("list", "--limit", 1, token="")["tournaments"][0]["id"] == created["id"]
    assert [(entry["user"], entry["action"]) for entry in step("audit", "life")["entries"]] == [
        *(("olga", "create"), ("anna", "enter"), ("olga", "start"), ("olga", "pause")),
        *(("anna", "withdraw"), ("olga", "resume"), ("olga", "cancel"), ("olga", "archive")),
    ]


def test_a_run_with_a_deadline_waits_for_it(hall, anna, tmp_path, start):
    deadline = datetime.datetime.now(datetime.UTC) + datetime.timedelta(minutes=10)
    file = cup(tmp_path, name="timed", entry="open", deadline=deadline, games=100_000)
    waiting = start(hall, "run", file)
    read_until(waiting.stderr, "It starts when entry closes")
    waiting.kill()
    assert hall.tournament("timed").tournament.state == pb.TOURNAMENT_STATE_CREATED
    with hall.later(seconds=600):
        started = wait_for(lambda: hall.tournament("timed").tournament.start_time.ToMilliseconds())
        hall.change("timed", "pause")
        late = hall.cli("tournament", "enter", "timed", "anna/deep", token=anna, status=2)
    assert started >= int(deadline.timestamp() * 1000)
    assert "entry is closed" in late.stderr
    read_until(start(hall, "run", file).stderr, "Resuming timed")
    hall.change("timed", "cancel")


def test_a_withdrawn_bots_games_are_walkovers(hall, tmp_path):
    tournament = hall.create(games=6, pace_ms=60_000, name="walkover")
    hall.change(tournament, "pause")
    hall.cli("tournament", "withdraw", "walkover", "house:greedy")
    hall.change(tournament, "resume")
    rows = by_name(ask(hall, "tournament", "watch", "walkover"))
    assert rows["house:random"]["wins"] == 6
    assert (rows["house:greedy"]["losses"], rows["house:greedy"]["withdrawn"]) == (6, True)
    assert list(rows["house:greedy"]["forfeits"].values()) == [0] * 6


def test_a_ladder_takes_a_new_version_and_ends_in_its_standings(hall, anna, tmp_path, start):
    def has_played(bot):
        rows = hall.tournament("ladder").standings.rows
        return any(row.player.bot == bot and row.played for row in rows)

    process = start(hall, "run", EXAMPLES / "ladder.toml", "--json", "--out", tmp_path / "out")
    read_until(process.stderr, "Ctrl-C stops it")
    hall.cli("tournament", "enter", "ladder", "anna/deep", token=anna)
    wait_for(lambda: has_played("anna/deep@1"), "the first version's games")
    submit(hall, anna, tmp_path / "deep.py", LAST_FREE)
    wait_for(lambda: has_played("anna/deep@2"), "the second version's games")
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["state"]) == (0, "paused")
    assert hall.tournament("ladder").tournament.state == pb.TOURNAMENT_STATE_PAUSED
    assert len(table(tmp_path / "out/games.csv")) >= result["games"] > 0
    assert (by_name(result)["deep"]["version"], by_name(result)["deep@1"]["version"]) == (2, 1)

    def versions(*arguments):
        board = ask(hall, "leaderboard", *arguments, token="")
        return sorted(row["version"] for row in board["standings"] if row["owner"] == "anna")

    ruleset = write(tmp_path / "small.toml", 'extends = "dots"\nsize = "4x4"\n')
    assert versions("dots", "--rule", "size=4x4") == [2]
    assert versions(ruleset, "--all-versions") == [1, 2]
    assert versions("dots", "--rule", "size=9x9") == []
    [own] = ask(hall, "leaderboard", "dots size=4x4", "--bot", "anna/deep")["leaderboards"]
    assert [row["version"] for row in own["versions"]] == [2, 1]
    assert sum(each["wins"] for each in own["rivals"]) == sum(v["wins"] for v in own["versions"])
    assert own["history"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tournament", "show", "nothing"), 'there is no tournament "nothing"'),
        (("tournament", "enter", "cup", "mine.py"), "Send it with `turnhall bot submit`"),
        (("leaderboard", "dost"), 'Did you mean "dots"?'),
    ],
)
def test_a_mistake_gets_one_message(hall, anna, tmp_path, arguments, message):
    write(tmp_path / "mine.py", FIRST_FREE)
    [said] = hall.cli(*arguments, token=anna, status=2, cwd=tmp_path).stderr.splitlines()
    assert message in said
