"""Signing up and in, and the limits on trying."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from argon2 import PasswordHasher

from tests.accounts.people import (
    PASSWORD,
    Person,
    keys_holding,
    origin,
    refused,
    sign_in,
    sign_up,
    whose,
)
from tests.support.processes import wait_for
from tests.web.running import form_token, unique
from turnhall.client import Refused
from turnhall.errors import InputError
from turnhall.runtime.account_settings import check_account_settings
from turnhall.v1 import sign_in_pb2 as pb
from turnhall_services.coordinator.accounts import attempts, passwords
from turnhall_services.store import keys


@pytest.fixture
def hashes(monkeypatch):
    """Notes each use of Argon2, and holds it up while `gate` is closed."""

    class Hashes(list):
        gate = threading.Event()

    def watched(real):
        def call(*arguments):
            used.append(real.__name__)
            assert used.gate.wait(120)
            return real(*arguments)

        return call

    used = Hashes()
    used.gate.set()
    for name in ("hash", "verify"):
        monkeypatch.setattr(PasswordHasher, name, watched(getattr(PasswordHasher, name)))
    yield used
    used.gate.set()


def refusal(call, *arguments, **options):
    with pytest.raises(Refused) as error:
        call(*arguments, **options)
    return error.value.reason, str(error.value)


def test_only_an_argon2_hash_is_kept_and_a_password_is_taken_as_typed(hall):
    anna = Person(hall).with_password()
    assert hall.store.accounts.get(anna.name).password_hash.startswith("$argon2id$")
    assert not keys_holding(hall, PASSWORD.strip()) + keys_holding(hall, anna.session)
    assert whose(hall, sign_in(hall, f" {anna.name.upper()} ")) == anna.name
    with refused("is wrong"):
        sign_in(hall, anna.name, PASSWORD.strip())


def test_a_refusal_does_not_tell_whether_the_name_exists(hall, hashes, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_PASSWORD_GUESSES_PER_MINUTE", "1")
    names = [Person(hall).with_password().name, Person(hall).name, unique("nobody"), "worker"]
    hashes.clear()
    told = {
        tuple(refusal(sign_in, hall, name, "a wrong guess", "one") for _ in range(2))
        for name in names
    }
    [(first, second)] = told
    assert (first[0], second[0], len(hashes)) == ("NOT_SIGNED_IN", "OVER_LIMIT", len(names))


def test_strangers_do_not_lock_a_user_out_of_a_known_address(hall, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_PASSWORD_GUESSES_PER_MINUTE", "1")
    anna = Person(hall).with_password(address="home")
    reasons = [refusal(sign_in, hall, anna.name, "a wrong guess")[0] for _ in range(4)]
    assert reasons == ["NOT_SIGNED_IN"] * 3 + ["OVER_LIMIT"]
    for _ in range(2):
        assert sign_in(hall, anna.name, address="home")
    redis = hall.store.connection.redis
    counter = keys.rate(anna.name, "password_guesses_per_minute")
    assert 0 < redis.ttl(counter) <= 60
    redis.delete(counter)
    assert sign_in(hall, anna.name, address="library")


def test_a_class_behind_one_address_can_each_mistype_twice(hall):
    address = unique("school")
    for student in range(200):
        for _ in range(3):
            attempts.count_guess(hall.store, f"student {student}", None, address)
    with refused("from your network"):
        sign_in(hall, "one more", address=address)
    anna = Person(hall)
    assert whose(hall, sign_in(hall, token=anna.token, address=address)) == anna.name


def test_only_the_site_is_believed_about_an_address(hall, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_PASSWORD_GUESSES_PER_MINUTE", "1")
    call, name = hall.client("").sign_in.SignIn, unique("nobody")
    requests = [pb.SignInRequest(name=name, password="guess", origin=origin()) for _ in range(2)]
    assert [refusal(call, request)[0] for request in requests] == ["NOT_SIGNED_IN", "OVER_LIMIT"]


def test_waiting_hashes_hold_up_no_other_call_and_are_bounded(hall, hashes, monkeypatch):
    """There are more of them than the coordinator has threads."""
    monkeypatch.setattr(passwords, "_MAX_WAITING", 40)
    anna = Person(hall)
    hashes.gate.clear()
    with ThreadPoolExecutor(41) as pool:
        tries = [pool.submit(refusal, sign_in, hall, unique("flood")) for _ in range(41)]
        [turned_away] = wait_for(lambda: [each for each in tries if each.done()])
        assert "too many people" in turned_away.result()[1]
        assert (whose(hall, anna.token), len(hashes)) == (anna.name, 1)
        hashes.gate.set()


def test_waiting_sign_ins_hold_up_no_other_page(site, hashes):
    """There are more of them than the site has threads."""
    with site.visitor() as visitor:
        fields = f"csrf={form_token(visitor)}&password=guess&name="
        cookie = f"turnhall_form={visitor.cookies['turnhall_form']}"
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": cookie}
    hashes.gate.clear()
    bodies = [f"{fields}{unique('flood')}".encode() for _ in range(45)]
    waiting = [site.begin("/sign-in", len(body), body, headers) for body in bodies]
    wait_for(lambda: hashes)
    assert site.get("/tournaments").status_code == 200
    hashes.gate.set()
    assert {connection.getresponse().status for connection in waiting} == {401}


def test_a_new_password_needs_the_old_and_ends_every_session(hall):
    anna = Person(hall).with_password()
    other, change = sign_in(hall, anna.name), hall.client(anna.session).sign_in.ChangePassword
    with refused("present password"):
        change(pb.ChangePasswordRequest(old_password="wrong one", password="пароль й ещё"))
    request = pb.ChangePasswordRequest(old_password=PASSWORD, password="пароль й ещё")
    renewed = change(request).session.secret
    secrets = (anna.session, other, renewed, anna.token)
    assert [whose(hall, each) for each in secrets] == [None, None, anna.name, anna.name]
    assert sign_in(hall, anna.name, "пароль и\u0306 еще\u0308")
    with refused("is wrong"):
        sign_in(hall, anna.name)


def test_a_hall_is_closed_by_default_and_does_not_tell_who_is_in_it(hall):
    told = {refusal(sign_up, hall, name, contest="x") for name in (unique("a"), Person(hall).name)}
    [(reason, message)] = told
    assert reason == "NOT_ALLOWED" and "closed" in message


def test_an_open_hall_makes_authors(hall, open_hall, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_SIGN_UPS_PER_HOUR", "1")
    name = unique("O’Neil")
    assert whose(hall, sign_up(hall, name, address="cafe")) == name
    assert hall.store.accounts.get(name).role == "author"
    for wanted, password, message in (
        (name.replace("’", "'"), PASSWORD, "is taken"),
        ("Ad\u200dmin", PASSWORD, "keeps for itself"),
        ("deleted-0123abcd", PASSWORD, "keeps for itself"),
        ("course:team", PASSWORD, "can't hold ':'"),
        ("long enough", "Long Enough", "too easy"),
        ("newcomer", "x" * 257, "8 to 256"),
        ("newcomer", PASSWORD, "too many accounts"),
    ):
        with refused(message):
            sign_up(hall, wanted, password, "cafe")


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"SIGN_UP": "yes"}, "one of: closed, provider, open"),
        ({"SITE_URL": "hall.example"}, "Write it as https://HOST"),
        ({"SITE_URL": "https://hall.example/hall"}, "with no path"),
        ({"SIGN_UP": "provider"}, "needs TURNHALL_OIDC_ISSUER"),
        ({"OIDC_ISSUER": "http://id.example", "OIDC_CLIENT_ID": "x"}, "must be an https://"),
        ({"OIDC_ISSUER": "https://id.example", "OIDC_CLIENT_ID": "x"}, "needs TURNHALL_SITE_URL"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, settings, message):
    for name, value in settings.items():
        monkeypatch.setenv(f"TURNHALL_{name}", value)
    with pytest.raises(InputError, match=message):
        check_account_settings()
