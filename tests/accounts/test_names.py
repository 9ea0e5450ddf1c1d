"""Names that read the same are one name."""

import pytest

from tests.accounts.people import Person, new_link, refused, sign_in, use_link, whose
from tests.web.running import unique
from turnhall.files.user_names import as_read, user_name
from turnhall.v1 import accounts_pb2 as pb
from turnhall_services.store import keys
from turnhall_services.store.accounts import new_token, token_hash
from turnhall_services.store.documents import encode
from turnhall_services.store.migrations import format_2

SPELLINGS = [
    *(f"Мар{mark}яна Д-К" for mark in "'’ʼ‘`´′＇"),
    *(f"Мар'яна{gap}Д-К" for gap in ("  ", "\u00a0", " \u200b", "\u3000", "\u2009 ")),
    *(f"Ма{unseen}р'яна Д-К" for unseen in "\u200d\u200c\u00ad\u2060\ufe0f\u3164\u034f\u061c"),
    "МАР'ЯНА д–к",
]


def test_every_spelling_is_the_same_account(hall):
    first = Person(hall, SPELLINGS[1])
    for spelling in SPELLINGS:
        with refused(f"there already is a user {first.name}"):
            Person(hall, spelling)
        assert hall.store.accounts.get(spelling).name == first.name
    with refused("listed 2 times"):
        users = [pb.User(name="d'Arc"), pb.User(name="d’Arc")]
        hall.client().accounts.AddUsers(pb.AddUsersRequest(users=users))


@pytest.mark.parametrize("one, other", [("ONeil", "O'Neil"), ("Елена", "Ёлена"), ("a b", "ab")])
def test_names_that_read_differently_stay_apart(one, other):
    assert as_read(user_name(one)) != as_read(user_name(other))


def test_accounts_of_release_1_that_collide_both_keep_working(hall):
    stem, redis = unique("Neil"), hall.store.connection.redis
    tokens = {f"O{mark}{stem}": new_token() for mark in "'’"}
    for name, token in tokens.items():
        stored = {"name": name, "role": "author", "created_ms": 1}
        redis.hset(
            keys.USERS, name.casefold(), encode(stored | {"token_hashes": [token_hash(token)]})
        )
        redis.hset(keys.TOKENS, token_hash(token), name.casefold())
    list(format_2.index_names(hall.store))
    for name, token in tokens.items():
        use_link(hall, new_link(hall, name), f"password of {name}")
        assert whose(hall, token) == whose(hall, sign_in(hall, name, f"password of {name}")) == name
    first, second = tokens
    hall.client().accounts.RenameUser(pb.RenameUserRequest(name=first, new_name=stem))
    assert [whose(hall, token) for token in tokens.values()] == [stem, second]
    with refused(f"there already is a user {second}"):
        Person(hall, first)
