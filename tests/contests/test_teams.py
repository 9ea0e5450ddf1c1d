"""Rosters, joining, and what each person may see and do."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.contests.course import HOUR_S, in_hours
from tests.support.processes import wait_for
from turnhall.client import Refused
from turnhall.v1 import accounts_pb2, bots_pb2, sign_in_pb2, tournaments_pb2
from turnhall.v1 import contests_pb2 as pb


def members(contest):
    return {name: sorted(team.members) for name, team in contest.teams().items()}


def test_a_roster_as_excel_saves_it_makes_accounts_and_teams(hall, course, tmp_path):
    contest = course(team_size=2)
    text = "Номер;Name;Team;\r\n007;Іра Коваль;=Ракета;\r\n8;О’Ніл; =ракета ;\r\n9;Соло;;\r\n"
    (tmp_path / "class.csv").write_bytes(text.encode("cp1251"))
    out = tmp_path / "links.csv"
    done = hall.cli("contest", "roster", contest.name, tmp_path / "class.csv", "--out", out)
    assert "these 3 in 2 teams" in done.stderr
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(out.read_text("utf-8-sig"))))
    assert [(row["name"], row["team"], row["Номер"]) for row in rows] == [
        ("Іра Коваль", "'=Ракета", "007"),
        ("О’Ніл", "'=Ракета", "8"),
        ("Соло", "Соло", "9"),
    ]
    assert all(row["link"].startswith("http://") for row in rows)
    assert contest.get(hall.client(rows[1]["token"])).own.team.members == ["Іра Коваль", "О’Ніл"]


def test_a_bad_row_is_named_and_adds_nobody(hall, course, tmp_path):
    contest = course(team_size=2)
    names = [contest.person(letter) for letter in "abc"]
    (tmp_path / "class.csv").write_text("name,team\n" + "".join(f"{n},red\n" for n in names))
    done = hall.cli("contest", "roster", contest.name, tmp_path / "class.csv", status=2)
    assert "class.csv, line 4: the team red would have 3 members" in done.stderr
    assert not contest.teams()
    assert hall.store.accounts.get(names[0]) is None


def test_a_second_roster_moves_people_and_hands_out_no_old_account(course):
    contest = course("red", "blue")
    red, blue, new = map(contest.person, ("red", "blue", "new"))
    added = contest.roster((red.upper(), "blue"), (blue, "red"), (new, "green"))
    assert [bool(row.token or row.link) for row in added] == [False, False, True]
    assert members(contest) == {"blue": [red], "red": [blue], "green": [new]}
    assert contest.get(contest["red"]).own.team.name == "blue"
    caller = contest["red"].accounts.GetCaller(accounts_pb2.GetCallerRequest()).user
    assert caller.teams == [f"{contest.name}:blue"]


def test_a_roster_renames_a_team_and_leaves_an_emptied_one_out_of_the_final(course):
    contest = course("Rokcet", "solo", "host", team_size=2, practice_games_per_hour=1)
    mistyped, solo, host = map(contest.person, ("Rokcet", "solo", "host"))
    versions = [contest.upload(team) for team in ("Rokcet", "solo", "host")]
    ladder = contest.get().practice
    wait_for(lambda: len(contest.hall.tournament(ladder).entrants) == 3, "all three to practise")
    contest.roster((mistyped, "Rocket"), (solo, "host"), (host, ""))
    assert members(contest) == {"Rocket": [mistyped], "solo": [], "host": [host, solo]}
    assert contest.teams()["Rocket"].bot == versions[0].reference
    with pytest.raises(Refused, match="Say which team"):
        contest.roster(("Rocket", ""))
    assert {entrant.name for entrant in contest.final().entrants} == {"Rocket", "host"}
    assert len(contest.hall.tournament(ladder).entrants) == 3


def test_a_code_starts_a_team_and_only_the_teams_own_code_joins_it(course):
    contest = course(join="code", team_size=2)
    first, second, third = map(contest.newcomer, "abc")
    code = contest.get().settings.code
    assert code and not contest.get(first).settings.code
    with pytest.raises(Refused, match="takes its code"):
        contest.join(first, team="red")
    red = contest.join(first, code=f" {code.upper()} ", team="red")
    with pytest.raises(Refused, match="ask a member for its code"):
        contest.join(second, code=code, team="RED")
    assert len(contest.join(second, code=red.code).members) == 2
    with pytest.raises(Refused, match="is full"):
        contest.join(third, code=red.code)
    [seen] = contest.get(third).teams
    assert (seen.name, seen.code, list(seen.members)) == ("red", "", [])


def test_people_who_join_at_once_never_overfill_a_team(course):
    contest = course(join="open", team_size=3)
    code = contest.join(contest.newcomer("first"), team="red").code

    def joins(client):
        try:
            return bool(contest.join(client, code=code))
        except Refused:
            return False

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(joins, [contest.newcomer(str(n)) for n in range(8)])) == 2


def test_a_roster_contest_and_a_closed_one_take_nobody(hall, course):
    closed, by_roster = course(join="open"), course()
    with pytest.raises(Refused, match="come from its roster"):
        by_roster.join(by_roster.newcomer("a"))
    with hall.later(2 * HOUR_S), pytest.raises(Refused, match="has passed"):
        closed.join(closed.newcomer("a"))


@pytest.mark.parametrize("name", ["house:strong", "easy", "\u200b"])
def test_a_team_does_not_pose_as_a_baseline(course, name):
    contest = course(join="open", baselines=[{"name": "easy", "bot": "house:random"}])
    with pytest.raises(Refused, match=r"house bots|baseline|empty"):
        contest.join(contest.newcomer("a"), team=name)


def test_a_contest_that_anyone_may_join_lets_them_sign_up(hall, course):
    def sign_up(contest, code=""):
        request = sign_in_pb2.SignUpRequest(
            name=contest.person("new"),
            password="a long enough one",
            contest=contest.name,
            code=code,
        )
        hall.client("").sign_in.SignUp(request)
        return hall.store.accounts.get(request.name)

    by_code = course(join="code", code="spring-term")
    for contest, said in ((course(), "closed to sign-up"), (by_code, "code is wrong")):
        with pytest.raises(Refused, match=said):
            sign_up(contest, "a guess")
    assert sign_up(by_code, "Spring term").name == by_code.person("new")
    assert sign_up(course(join="open"))


def test_an_assistant_manages_one_contest_and_nothing_else(hall, course):
    contest, other = course("red", practice_games_per_hour=1), course("blue")
    assistant = contest.newcomer("helper")
    with pytest.raises(Refused, match="its assistants manage"):
        contest.change(assistant, announce="Hello")
    assert contest.edit(assistants=[contest.person("helper")]) == ["assistants"]
    assert contest.change(assistant, announce="Hello").announcements[0].text == "Hello"
    assert contest.edit(assistant, submissions_per_day=3) == ["submissions_per_day"]
    [late] = contest.roster((contest.person("late"), "late"), by=assistant)
    assert late.link and not late.token
    pause = tournaments_pb2.ChangeTournamentRequest(
        tournament_id=contest.get().practice, change="CHANGE_PAUSE"
    )
    assistant.tournaments.ChangeTournament(pause)
    own, foreign = contest.upload("red"), other.upload("blue")
    hashes = [
        assistant.bots.GetBot(bots_pb2.GetBotRequest(bot=version.reference)).versions[0].bundle_hash
        for version in (own, foreign)
    ]
    assert hashes == [own.bundle_hash, ""]
    pause.tournament_id = hall.create(start=False)
    for forbidden in (
        lambda: contest.edit(assistant, assistants=[contest.person("red")]),
        lambda: contest.edit(assistant, baselines=[foreign.reference]),
        lambda: other.change(assistant, freeze=True),
        lambda: assistant.tournaments.ChangeTournament(pause),
    ):
        with pytest.raises(Refused) as refusal:
            forbidden()
        assert refusal.value.reason == "NOT_ALLOWED"
    listed = assistant.accounts.ListUsers(accounts_pb2.ListUsersRequest()).users
    assert {user.name for user in listed} == set(map(contest.person, ("red", "late")))
    other.roster((late.name, "green"))
    with pytest.raises(Refused):
        assistant.accounts.CreateLink(accounts_pb2.CreateLinkRequest(name=late.name))
    contest.edit(assistants=[])
    with pytest.raises(Refused, match="its assistants manage"):
        contest.change(assistant, freeze=True)


def test_a_contest_for_entrants_shows_a_stranger_nothing(hall, course):
    contest = course("red", "idle", visibility="entrants", practice_games_per_hour=1)
    stranger, version = contest.newcomer("stranger"), contest.upload("red")
    ladder = tournaments_pb2.GetTournamentRequest(tournament_id=contest.get().practice)
    assert contest["idle"].tournaments.GetTournament(ladder).tournament.contest == contest.name
    for look in (
        lambda: contest.get(stranger),
        lambda: stranger.tournaments.GetTournament(ladder),
        lambda: stranger.bots.GetBot(bots_pb2.GetBotRequest(bot=version.reference)),
    ):
        with pytest.raises(Refused, match="there is no"):
            look()
    listed = stranger.contests.ListContests(pb.ListContestsRequest(page_size=1000)).contests
    assert contest.name not in [each.settings.name for each in listed]
    assert contest.name not in str(stranger.bots.ListBots(bots_pb2.ListBotsRequest()))
    contest.edit(join="open")
    seen = contest.get(stranger)
    assert seen.restricted and not seen.teams and not seen.practice


def test_an_edit_names_what_cannot_change(course):
    contest = course(team_size=2)
    contest.roster((contest.person("a"), "red"), (contest.person("b"), "red"))
    assert contest.edit() == []
    assert contest.edit(rules={"size": "4x4"}) == ["game"]
    contest.tokens["blue"] = contest.roster((contest.person("c"), "blue"))[0].token
    contest.upload("blue")
    for keys, said in (
        ({"rules": {"size": "3x3"}}, "can't change once a team has uploaded"),
        ({"team_size": 1}, "the team red has 2 members"),
        ({"name": "other"}, "name can't change"),
        ({"deadline": in_hours(-1)}, "has passed"),
        ({"baselines": [{"name": "Red", "bot": "house:random"}]}, "Rename the baseline"),
        ({"assistants": ["nobody at all"]}, "there is no user"),
    ):
        with pytest.raises(Refused, match=said):
            contest.edit(**keys)


def test_a_contest_with_public_games_cannot_be_hidden(course):
    contest = course("red")
    contest.upload("red")
    with pytest.raises(Refused, match="can't be hidden"):
        contest.edit(visibility="entrants")


def test_the_jury_renames_the_ladder_and_the_contest_keeps_it(hall, course, tmp_path):
    contest = course("red", practice_games_per_hour=5)
    ladder = contest.get().practice
    (file := tmp_path / "edit.toml").write_text(
        'name = "sandpit"\ngame = "dots"\nformat = "ladder"'
    )
    hall.cli("tournament", "edit", ladder, file)
    assert contest.change(announce="Play on").practice == ladder
    settings = hall.tournament(ladder).tournament.settings
    assert (settings.name, settings.no_remote, settings.games_per_hour) == ("sandpit", True, 5)


def test_what_a_spreadsheet_has_lost_of_a_roster_is_named(hall, course, tmp_path):
    contest, path = course(team_size=2), tmp_path / "class.csv"
    first, second = contest.person("a"), contest.person("b")
    path.write_text(f"name,team\n{first},??????\n")
    done = hall.cli("contest", "roster", contest.name, path, status=2)
    assert 'line 2: "??????" has lost its letters' in done.stderr
    path.write_text(f"name,team\n{first},red\n{second},\n")
    assert "cells were merged" in hall.cli("contest", "roster", contest.name, path).stderr
