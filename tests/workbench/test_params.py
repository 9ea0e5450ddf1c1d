"""A bot's parameters: declaring them, setting them, and keeping their results apart."""

import json

import pytest

from tests.contests.course import write_file
from tests.organizers.files import ask, by_name, cup, read_until, write
from tests.support.processes import run_cli, wait_for
from tests.workbench.bots import CLOCK, DEFAULTS, SMALL, folder_bot
from turnhall.bots.bundle import pack
from turnhall.bots.params import Param, given_values, settings_text, split_settings
from turnhall.errors import InputError
from turnhall.v1 import bots_pb2

DECLARED = {"n": Param(3, 1, 9), "x": Param(0.5), "on": Param(True), "text": Param("a")}


def starts_in(text):
    lines = (line.partition("> ")[2] or line for line in text.splitlines())
    return [json.loads(line)["start"] for line in lines if line.startswith('{"start"')]


def logs_of(hall, match_id):
    request = bots_pb2.GetLogsRequest(match_id=match_id)
    return {log.player.name: log.log for log in hall.client().bots.GetLogs(request).logs}


@pytest.mark.parametrize(
    "values",
    [
        {"n": 9, "x": -1e-7, "on": False},
        *({"text": text} for text in ("", "4", "true", 'a,b="c"', " Ёж ", "plain")),
    ],
)
def test_values_are_read_back_as_they_were_written(values):
    found = given_values(DECLARED, settings_text(values), "mine")
    assert (found, [*map(type, found.values())]) == (values, [*map(type, values.values())])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("m=1", 'mine has no parameter "m"'),
        ("n=10", "n is 10. It must be from 1 to 9"),
        ("n=1.5", "n must be a whole number"),
        ('n="4"', "n must be a whole number"),
        ("x=nan", "x must be a number"),
        ("on=1", "on must be true or false"),
        ("n=1,n=2", "n is set twice"),
        ("text=" + "a" * 201, "up to 200 characters"),
    ],
)
def test_a_wrong_value_is_refused_by_name(settings, said):
    with pytest.raises(InputError, match=said):
        given_values(DECLARED, settings, "mine")


def test_a_name_that_exists_comes_first():
    exists = {"a,n=1", "a"}.__contains__
    assert split_settings("a,n=1", exists) == ("a,n=1", "")
    assert split_settings("a,n=1,x=2", exists) == ("a,n=1", "x=2")
    assert split_settings("b,n=1, x=2", exists) == ("b", "n=1, x=2")
    assert split_settings("b, the best", exists) == ("b, the best", "")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("depth = { default = 0, min = 1 }", "depth is 0. It must be from 1"),
        ("depth = { min = 1, max = 3 }", "depth needs a default"),
        ("depth = { default = 1, maxx = 3 }", 'Did you mean "max"'),
        ("depth = { default = 2, min = 3, max = 1 }", "min of depth is above"),
        ('depth = { default = "a", min = 1 }', "must be numbers"),
        ("depth = { default = 1, step = 0 }", "step of depth"),
        ("depth = [1, 2]", "not a list"),
        ("depth = nan", "depth is nan"),
        ('"a b" = 1', "can't name a parameter"),
    ],
)
def test_a_wrong_declaration_names_its_line(tmp_path, line, said):
    with pytest.raises(InputError, match=f"bot.toml, line 2: .*{said}"):
        pack(folder_bot(tmp_path, params=f"[params]\n{line}\n"))


def test_comments_declare_them_too_and_bot_toml_has_the_last_word(tmp_path):
    source = "# turnhall: params.maxDepth = { default = 2, max = 4.5 }\n# turnhall: params.b = x\n"
    declared = pack(folder_bot(tmp_path, source, '[params]\nb = "y"\n')).manifest.params
    assert declared == {"maxDepth": Param(2.0, max=4.5), "b": Param("y")}
    assert type(declared["maxDepth"].default) is float


def test_play_gives_each_seat_its_own_values(tmp_path):
    mine = folder_bot(tmp_path)
    done = run_cli("play", "dots", f'{mine},depth=4,style="a,b"', mine, *SMALL, "--protocol")
    told = [start["params"] for start in starts_in(done.stdout)]
    assert told == [DEFAULTS | {"depth": 4, "style": "a,b"}, DEFAULTS]


def test_a_tournament_keeps_settings_apart_with_one_upload(hall, tmp_path):
    olga = hall.add_user("olga", "organizer")
    folder_bot(tmp_path)
    bots = ["./mine", "./mine,depth=4", {"name": "d5", "bot": "./mine", "params": {"depth": 5}}]
    bots[2]["bot"] = "olga/mine@1"
    ask(hall, "run", cup(tmp_path, bots=bots[:2], rated=False), token=olga)
    result = ask(hall, "run", cup(tmp_path, bots=bots), token=olga)
    rows = by_name(result)
    settings = {"mine": "", "mine,depth=4": "depth=4", "d5": "depth=5"}
    assert {name: row["params"] for name, row in rows.items()} == settings
    assert {row["bot"] for row in rows.values()} == {"olga/mine@1"}
    for match in hall.exported(result["id"]):
        for name, log in logs_of(hall, match.summary.id).items():
            depth = int(settings[name].removeprefix("depth=") or 3)
            assert starts_in(log)[0]["params"] == DEFAULTS | {"depth": depth}
    board = ask(hall, "leaderboard", "dots", "--rule", "size=3x3")["standings"]
    assert {row["params"]: row["played"] for row in board} == dict.fromkeys(settings.values(), 4)
    [own] = ask(hall, "leaderboard", "--bot", "mine", token=olga)["leaderboards"]
    assert own["versions"][0]["params"] == "" and len(own["rivals"]) == 6


def test_a_file_names_the_line_of_a_wrong_value(tmp_path):
    folder_bot(tmp_path)
    text = 'game = "dots"\nbots = [\n"house:random",\n{ bot = "./mine", params = { depth = 0 } }]'
    done = run_cli("run", write(tmp_path / "cup.toml", text), "--dry-run", status=2)
    assert "line 4: depth is 0. It must be from 1 to 9." in done.stderr


def test_only_the_owner_sets_them_or_reads_the_defaults(hall, tmp_path):
    anna, boris = hall.add_user("anna"), hall.add_user("boris")
    hall.cli("bot", "submit", folder_bot(tmp_path, keys='games = ["dots"]\n'), token=anna)
    play = ("play", "dots", "anna/mine,depth=7", "house:random", *SMALL)
    assert "only its owner" in hall.cli(*play, token=boris, status=2).stderr
    wrong = hall.cli("compare", "dots", "anna/mine,dept=7", "house:random", token=anna, status=2)
    assert 'anna/mine@1 has no parameter "dept"' in wrong.stderr
    match = ask(hall, *play, token=anna)["match"]
    seats = {
        name: ask(hall, "bot", "record", match, token=token)["seats"][0]
        for name, token in (("anna", anna), ("boris", boris))
    }
    assert json.loads(seats["anna"]["params_json"]) == DEFAULTS | {"depth": 7}
    assert (seats["boris"]["params_json"], seats["boris"]["defaults_withheld"]) == (
        '{"depth":7}',
        True,
    )


def test_a_ladder_keeps_the_old_version_if_the_new_one_lacks_a_setting(hall, tmp_path):
    vera, keys = hall.add_user("vera"), 'games = ["dots"]\n'
    hall.cli("bot", "submit", mine := folder_bot(tmp_path, keys=keys), token=vera)
    ladder = hall.create([], format="ladder", open_entry=True, games_per_hour=1, name="steps")
    hall.cli("tournament", "enter", ladder, "mine,depth=9", token=vera)
    for most in (8, 10):
        (mine / "bot.toml").write_text(
            keys + f"[params]\ncrashEvery = 0\ndepth = {{ default = 3, max = {most} }}"
        )
        hall.cli("bot", "submit", mine, token=vera)
    entrants = wait_for(lambda: hall.tournament(ladder).entrants[1:], "the newest version")
    hall.change(ladder, "cancel")
    assert [(each.version, each.params) for each in entrants] == [(3, "depth=9")]


def test_each_side_of_a_comparison_can_have_its_own_clock(hall, tmp_path):
    mine = folder_bot(tmp_path)
    own = ("--new-bank-ms", 90_000, "--new-increment-ms", 5, "--new-move-time-ms", 0)
    options = ("--rule", "size=3x3", *CLOCK, *own, "--max-games", 2, "--openings", 0)
    result = ask(hall, "compare", "dots", f"{mine},depth=1", mine, *options)
    logs = logs_of(hall, f"{result['id']}-0")
    clocks = [tuple(starts_in(logs[result[side]])[0]["clock"].values()) for side in ("new", "old")]
    assert clocks == [(0, 90_000, 5), (10_000, 0, 0)]
    assert '"time_ms":90000' in logs[result["new"]] and '"time_ms":10000' in logs[result["old"]]
    assert "had a bank of 90,000 ms + 5" in hall.cli("tournament", "show", result["id"]).stdout


def test_a_remote_bot_gets_them(hall, tmp_path, start):
    process = start(
        hall, "bot", "connect", f"{folder_bot(tmp_path)},depth=8", "--logs", "--name=far"
    )
    read_until(process.stdout, "is connected")
    hall.cli("play", "dots", "admin/far,style=bold", "house:random", *SMALL)
    read_until(process.stderr, '"params":{"depth":8,"crashEvery":0,"style":"bold"}')


def test_a_contests_baseline_plays_with_its_values(hall, tmp_path):
    folder_bot(tmp_path)
    baselines = [{"name": "deep", "bot": "./mine", "params": {"depth": 9}}]
    hall.cli("contest", "create", write_file(tmp_path / "club.toml", baselines=baselines))
    match = ask(hall, "play", "dots", "club:baselines/deep", "house:random", *SMALL)["match"]
    assert starts_in(logs_of(hall, match)["deep"])[0]["params"]["depth"] == 9
