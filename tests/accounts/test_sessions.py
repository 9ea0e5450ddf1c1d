"""Tokens and sessions, roles, and the commands for them."""

import csv
import json

import pytest

from tests.accounts.people import PASSWORD, Person, new_link, refused, sign_in, use_link, whose
from tests.support.processes import run_cli
from tests.web.running import dots_bot, unique
from turnhall.v1 import accounts_pb2 as pb
from turnhall.v1 import bots_pb2

DAY_S = 24 * 3600


def test_a_session_expires_and_the_oldest_makes_room(hall):
    anna = Person(hall)
    sessions = [sign_in(hall, token=anna.token) for _ in range(31)]
    assert [whose(hall, each) for each in sessions[:2]] == [None, anna.name]
    with hall.later(30 * DAY_S):
        assert (whose(hall, sessions[-1]), whose(hall, anna.token)) == (None, anna.name)
        assert not anna.account().sessions
    with refused("doesn't know this token"):
        sign_in(hall, token=sessions[-1])


def test_an_author_manages_their_own_tokens_one_at_a_time(hall):
    anna = Person(hall).with_password()
    own = {"token": anna.token}
    second = hall.cli("user", "token", anna.name, "--label", "my laptop", **own).stdout.strip()
    pasted = sign_in(hall, token=second)
    shown = json.loads(hall.cli("user", "show", "--json", **own).stdout)
    assert [(t["label"], t["current"]) for t in shown["tokens"]] == [("", 1), ("my laptop", 0)]
    hall.cli("user", "revoke", anna.name, "--id", "", status=2, **own)
    hall.cli("user", "revoke", anna.name, "--id", shown["tokens"][1]["id"], **own)
    secrets = (second, pasted, anna.token, anna.session)
    assert [whose(hall, each) for each in secrets] == [None, None, anna.name, anna.name]
    hall.cli("user", "sign-out", "--id", shown["sessions"][0]["id"], **own)
    assert whose(hall, anna.session) is None


@pytest.mark.parametrize("call", ["GetAccount", "IssueToken", "RevokeTokens", "EndSessions"])
def test_nobody_manages_an_equals_account(hall, call):
    for role in ("author", "organizer"):
        request = getattr(pb, f"{call}Request")(name=Person(hall, role=role).name)
        with refused("an organizer manages authors"):
            getattr(Person(hall, role=role).client.accounts, call)(request)


def test_staff_end_sessions_revoke_everything_and_lock_out(hall):
    anna, staff = Person(hall).with_password(), Person(hall, role="organizer").client.accounts
    assert staff.EndSessions(pb.EndSessionsRequest(name=anna.name)).ended == 1
    assert (whose(hall, anna.session), whose(hall, anna.token)) == (None, anna.name)
    session, link = sign_in(hall, anna.name), new_link(hall, anna.name)
    staff.RevokeTokens(pb.RevokeTokensRequest(name=anna.name))
    assert whose(hall, session) is whose(hall, anna.token) is None
    with refused("has been used"):
        use_link(hall, link)
    assert sign_in(hall, anna.name)
    staff.RevokeTokens(pb.RevokeTokensRequest(name=anna.name, lock_out=True))
    with refused("is wrong"):
        sign_in(hall, anna.name)


def test_a_role_changes_at_once_and_ends_a_link_made_for_the_old_one(hall):
    anna = Person(hall).edit(teams=["course:owls"], assists=["club"])
    hall.cli("user", "role", anna.name, "Admin")
    user = anna.client.accounts.GetCaller(pb.GetCallerRequest()).user
    assert (user.role, user.teams, user.assists) == (pb.ROLE_ADMIN, ["course:owls"], ["club"])
    with refused("has been used"):
        use_link(hall, anna.link)
    for name, role, message in (
        (anna.name, pb.ROLE_AUTHOR, "another admin"),
        ("admin", pb.ROLE_AUTHOR, "the hall's own"),
        (Person(hall).name, pb.ROLE_WORKER, "only among"),
    ):
        with refused(message):
            anna.client.accounts.ChangeRole(pb.ChangeRoleRequest(name=name, role=role))


def test_a_student_gets_in_and_out_from_a_terminal(hall, tmp_path):
    name, own = unique("Алёна"), {"env": {"TURNHALL_CONFIG": str(tmp_path)}}
    [added] = json.loads(hall.cli("user", "add", name, "--json").stdout)["users"]
    assert added["link"].startswith("http://127.0.0.1:8080/set-password/")
    run_cli("login", hall.address, "--link", added["link"], input=f"{PASSWORD}\r\n", **own)
    run_cli("user", "password", input=f"{PASSWORD}\nanother one\n", **own)
    assert name in run_cli("login", **own).stdout
    run_cli("logout", **own)
    assert not hall.store.accounts.get(name).sessions
    login = ("login", hall.address, "--name", name)
    assert "is wrong" in run_cli(*login, input=PASSWORD, status=2, **own).stderr
    assert f"You are {name}" in run_cli(*login, input="another one", **own).stdout


def test_user_add_prints_links_only_when_asked(hall, tmp_path):
    alone = hall.cli("user", "add", name := unique("alone"))
    assert whose(hall, alone.stdout.removesuffix("\n")) == name
    assert "/set-password/" not in alone.stderr
    (table := tmp_path / "class.csv").write_text(f"name\n{unique('a')}\n")
    assert hall.cli("user", "add", table).stdout.startswith("name,role,token\n")
    table.write_text(f"name\n{(name := unique('Вера'))}\n", encoding="utf-8")
    site = {"TURNHALL_SITE_URL": "https://hall.example"}
    hall.cli("user", "add", table, "--links", "--out", out := tmp_path / "out.csv", env=site)
    assert out.read_bytes().startswith(b"\xef\xbb\xbfname,")
    [row] = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert row["link"].startswith("https://hall.example/set-password/")
    assert whose(hall, use_link(hall, row["link"])) == name


def test_a_list_of_bots_gives_hashes_to_whoever_may_see_the_source(hall, site):
    anna = Person(hall)
    bot = site.submit(anna.token, "mine", dots_bot())
    [version] = anna.client.bots.GetBot(bots_pb2.GetBotRequest(bot=bot)).versions
    hall.create([bot, "house:random"], start=False)

    def listed(token):
        [found] = json.loads(hall.cli("bot", "list", anna.name, "--json", token=token).stdout)[
            "bots"
        ]
        return found["hash"]

    assert listed(anna.token) == version.bundle_hash != ""
    assert listed(Person(hall).token) == ""
