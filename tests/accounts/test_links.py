"""One-time links, and the accounts of a roster."""

import socket

import pytest

from tests.accounts.people import (
    Person,
    key_of,
    keys_holding,
    new_link,
    refused,
    sign_in,
    use_link,
    whose,
)
from tests.web.running import unique
from turnhall.client.links import full_link
from turnhall.errors import InputError
from turnhall.v1.sign_in_pb2 import GetLinkRequest
from turnhall_services.coordinator.accounts.making import add_authors

DAY_S = 24 * 3600


def test_a_link_can_be_looked_at_often_and_used_once(hall):
    anna = Person(hall)
    for _ in range(2):
        found = hall.client("").sign_in.GetLink(GetLinkRequest(key=key_of(anna.link)))
        assert found.name == anna.name
    assert not keys_holding(hall, key_of(anna.link))
    assert whose(hall, key_of(anna.link)) is None
    with refused("8 to 256 characters"):
        use_link(hall, anna.link, "short")
    assert whose(hall, use_link(hall, anna.link)) == anna.name
    with refused("has been used"):
        use_link(hall, anna.link, "another password")
    assert whose(hall, sign_in(hall, anna.name)) == whose(hall, anna.token) == anna.name


def test_a_link_expires_and_a_new_one_replaces_it(hall):
    anna = Person(hall)
    with hall.later(14 * DAY_S), refused("has expired"):
        use_link(hall, anna.link)
    second = new_link(hall, anna.name)
    with refused("replaced"):
        use_link(hall, anna.link)
    assert whose(hall, use_link(hall, second)) == anna.name


def test_a_link_has_the_sites_address_where_that_is_set(hall, monkeypatch):
    assert Person(hall).link.startswith("/set-password/")
    monkeypatch.setenv("TURNHALL_SITE_URL", "https://hall.example/")
    assert Person(hall).link.startswith("https://hall.example/set-password/")
    assert Person(hall, role="worker").link == ""


@pytest.mark.parametrize(
    "link, server, whole",
    [
        ("https://hall.example/k", "other:1", "https://hall.example/k"),
        ("/k", "hall.example:50051", "http://hall.example:8080/k"),
        ("/k", "grpcs://[::1]:50051", "https://[::1]:8080/k"),
        ("/k", "unix:/run/hall", "http://127.0.0.1:8080/k"),
        ("http://0.0.0.0:81/k", "hall.example:50051", "http://hall.example:81/k"),
        ("https://[::]:81/k", "unix:/run/hall", f"https://{socket.gethostname()}:81/k"),
        ("", "hall.example:50051", ""),
    ],
)
def test_a_client_completes_a_link(link, server, whole):
    assert full_link(link, server) == whole


def test_a_roster_makes_all_its_accounts_or_none(hall):
    first, taken = unique("first"), Person(hall).name
    with pytest.raises(InputError, match="Nobody was added"):
        add_authors(hall.store, [first, taken.upper()], "admin", "course")
    [made] = add_authors(hall.store, [f" {first}\u200b"], "admin", "course")
    assert made.name == whose(hall, made.token) == whose(hall, use_link(hall, made.link)) == first


def test_an_assistant_makes_links_only_for_their_rosters_plain_authors(hall):
    assistant = Person(hall).edit(assists=["course"])
    [own] = add_authors(hall.store, [unique("own")], "admin", "course")
    assert whose(hall, use_link(hall, new_link(hall, own.name, assistant.token))) == own.name
    others = [
        assistant,
        Person(hall).edit(teams=["course:team"]),
        Person(hall).edit(roster_of="club"),
        Person(hall).edit(roster_of="course", assists=["club"]),
        Person(hall, role="organizer").edit(roster_of="course"),
    ]
    for other in others:
        with refused("an organizer manages authors"):
            new_link(hall, other.name, assistant.token)


def test_an_organizer_makes_links_only_for_authors(hall):
    olga = Person(hall, role="organizer")
    assert new_link(hall, Person(hall).name, olga.token)
    with refused("only an admin"):
        new_link(hall, Person(hall, role="admin").name, olga.token)
    with refused("the hall's settings"):
        new_link(hall, "admin")
