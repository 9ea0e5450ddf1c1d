import csv
import json
import os
import stat
import subprocess

import pytest

from tests.support.processes import TURNHALL
from turnhall.cli.user.class_list import read_class_list
from turnhall.client import Refused
from turnhall.errors import InputError
from turnhall.v1 import accounts_pb2 as pb

CLASS = [("Алёна Ким", "author"), ("=boris", "organizer")]


def holder(hall, token):
    return hall.client(token).accounts.GetCaller(pb.GetCallerRequest()).user.name


def names(hall):
    return {user.name for user in hall.client().accounts.ListUsers(pb.ListUsersRequest()).users}


def test_tokens_are_issued_and_revoked(hall):
    first = hall.cli("user", "add", "Вера", "--role", "organizer").stdout.strip()
    second = json.loads(hall.cli("user", "token", "вера", "--json").stdout)["token"]
    assert holder(hall, first) == holder(hall, second) == "Вера"
    users = json.loads(hall.cli("user", "list", "--json", token=second).stdout)["users"]
    assert [(u["role"], u["tokens"]) for u in users if u["name"] == "Вера"] == [("organizer", 2)]
    assert json.loads(hall.cli("user", "revoke", "Вера", "--json").stdout)["revoked"] == 2
    for token in (first, second):
        with pytest.raises(Refused, match="revoked"):
            holder(hall, token)


def test_a_class_gets_a_private_table_of_tokens_and_latecomers_can_be_added(hall, tmp_path):
    table, out = tmp_path / "class.csv", tmp_path / "tokens.csv"
    table.write_text("name,role\nАлёна Ким,\n=boris,organizer\n", encoding="utf-8")
    hall.cli("user", "add", table, "--out", out)
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    rows = list(csv.DictReader(out.read_text("utf-8").splitlines()))
    assert [row["name"] for row in rows] == ["Алёна Ким", "'=boris"]
    assert [(holder(hall, row["token"]), row["role"]) for row in rows] == CLASS

    table.write_text("name\nlatecomer\nАЛЁНА КИМ\n", encoding="utf-8")
    refused = hall.cli("user", "add", "--csv", table, "--out", tmp_path / "more.csv", status=2)
    assert "Nobody was added" in refused.stderr
    assert not (tmp_path / "more.csv").exists()
    added = json.loads(hall.cli("user", "add", table, "--skip-existing", "--json").stdout)["users"]
    assert [holder(hall, user["token"]) for user in added] == ["latecomer"]


@pytest.mark.parametrize("out", ["earlier.csv", "no/folder.csv"])
def test_an_output_that_cannot_be_made_stops_before_anyone_is_added(hall, tmp_path, out):
    (tmp_path / "earlier.csv").write_text("precious")
    assert "--out" in hall.cli("user", "add", "never", "--out", tmp_path / out, status=2).stderr
    assert "never" not in names(hall)
    assert (tmp_path / "earlier.csv").read_text() == "precious"


def test_a_token_that_cannot_be_printed_is_saved(hall, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    own = {"TURNHALL_TOKEN": hall.admin_token, "TURNHALL_CONFIG": str(tmp_path)}
    done = subprocess.run(
        [*TURNHALL, "user", "add", "rescued", "--server", hall.address],
        env=os.environ | own,
        stdout=writing,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writing)
    [saved] = tmp_path.iterdir()
    assert (done.returncode, str(saved) in done.stderr) == (2, True)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert holder(hall, saved.read_text().strip()) == "rescued"


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("Name;Role\r\nАлёна Ким;\r\n=boris;Organizer\r\n;\r\n", "cp1251"),
        (
            "9 Б\n\nemail\tROLE\tname \na@b\t\tАле\u0308на\u00a0 Ким\nc@d\torganiser\t'=boris",
            "utf-16",
        ),
        ('sep=,\nname,role,\n"Алёна Ким\u200b",author,\n\n =boris , organizer,\n', "utf-8-sig"),
    ],
    ids=["excel", "unicode text", "padded"],
)
def test_a_class_list_reads_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "class.csv").write_bytes(text.encode(encoding))
    assert read_class_list(tmp_path / "class.csv", "name", "author") == CLASS


@pytest.mark.parametrize(
    "text, message",
    [
        ("name\nanna\nboris\nAnna\n", 'line 4: "Anna" is on line 2 too'),
        ("name,role\nanna,autor\n", 'line 2: there is no role "autor". Did you mean "author"?'),
        ("name,role\n,admin\n", "line 2: a user's name can't be empty"),
        ("name\nanna@school.example\n", "line 2: a user's name can't hold '@'"),
        ("name\nanna\n---\n", "line 3: a user's name needs a letter"),
        ("Фамилия\nКим\n", "give --column"),
        ("name\n", "has no names"),
    ],
)
def test_a_bad_class_list_says_where(tmp_path, text, message):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as error:
        read_class_list(tmp_path / "class.csv", "name", "author")
    assert message in str(error.value)
