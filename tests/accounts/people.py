"""Users of a hall, and their ways in."""

import secrets

import pytest

from tests.web.running import unique
from turnhall.client import Refused
from turnhall.v1 import accounts_pb2, sign_in_pb2

PASSWORD = " correct horse "


def refused(match):
    return pytest.raises(Refused, match=match)


def key_of(link):
    return link.rpartition("/")[2]


def origin(address=""):
    """By default an address of its own, so that tests don't share limits."""
    return sign_in_pb2.Origin(address=address or secrets.token_hex(4))


def whose(hall, secret):
    """The name behind a token or a session, or None."""
    try:
        return hall.client(secret).accounts.GetCaller(accounts_pb2.GetCallerRequest()).user.name
    except Refused:
        return None


def sign_in(hall, name="", password=PASSWORD, address="", token=""):
    """As the site does. Return the session's secret."""
    request = sign_in_pb2.SignInRequest(
        name=name, password=password, token=token, origin=origin(address)
    )
    return hall.client(hall.web_token).sign_in.SignIn(request).session.secret


def use_link(hall, link, password=PASSWORD, address=""):
    request = sign_in_pb2.UseLinkRequest(
        key=key_of(link), password=password, origin=origin(address)
    )
    return hall.client(hall.web_token).sign_in.UseLink(request).session.secret


def new_link(hall, name, by=None):
    return hall.client(by).accounts.CreateLink(accounts_pb2.CreateLinkRequest(name=name)).link


class Person:
    def __init__(self, hall, name="", role="author"):
        self.hall, self.name = hall, name or unique("anna")
        user = accounts_pb2.User(name=self.name, role=f"ROLE_{role.upper()}")
        added = hall.client().accounts.AddUsers(accounts_pb2.AddUsersRequest(users=[user]))
        self.token, self.link = added.tokens[0], added.links[0]
        self.client = hall.client(self.token)

    def with_password(self, address=""):
        self.session = use_link(self.hall, self.link, address=address)
        return self

    def account(self):
        request = accounts_pb2.GetAccountRequest(name=self.name)
        return self.hall.client().accounts.GetAccount(request)

    def edit(self, **fields):
        """For what only a contest sets."""

        def edit(user):
            for name, value in fields.items():
                setattr(user, name, value)

        self.hall.store.accounts.change(self.hall.store.accounts.get(self.name), edit)
        return self


def stored_bytes(hall):
    """Every key and value in the hall's Redis."""
    redis = hall.store.connection.redis
    read = {
        b"string": lambda key: [redis.get(key) or b""],
        b"hash": lambda key: [part for pair in redis.hgetall(key).items() for part in pair],
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"set": redis.smembers,
        b"zset": lambda key: redis.zrange(key, 0, -1),
        b"none": lambda key: [],
    }
    return {key: b"\n".join([key, *read[redis.type(key)](key)]) for key in redis.scan_iter("th:*")}


def keys_holding(hall, text):
    return [key for key, content in stored_bytes(hall).items() if text.encode() in content]


def sign_up(hall, name, password=PASSWORD, address="", **fields):
    request = sign_in_pb2.SignUpRequest(
        name=name, password=password, origin=origin(address), **fields
    )
    return hall.client(hall.web_token).sign_in.SignUp(request).session.secret
