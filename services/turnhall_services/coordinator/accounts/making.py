"""Makes accounts, and the secrets that come with them: tokens, one-time links and sessions."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.files.user_names import as_read, user_name
from turnhall.runtime.account_settings import LINK_PATH, site_url
from turnhall.runtime.limits import DAY_MS, limit
from turnhall_services.rpc.access import PEOPLE
from turnhall_services.rpc.errors import Taken
from turnhall_services.store import Store
from turnhall_services.store.accounts import new_token, token_hash
from turnhall_services.store.documents import DELETED_USER, HOUSE, Role, Session, TokenNote, User

LOCAL_USER = "local"
# Their tokens come from the operator's settings, which would undo any change made here.
SERVICE_ACCOUNTS = {
    LOCAL_USER: Role.ADMIN,
    "admin": Role.ADMIN,
    "worker": Role.WORKER,
    "web": Role.GUEST,
}

_MAX_USERS_AT_ONCE = 10_000
_MAX_SESSIONS = 30
_MAX_LABEL_CHARACTERS = 64


class NewAccount(NamedTuple):
    name: str
    """As it was stored, with stray spaces tidied."""
    token: str
    link: str
    """To set a password; empty for a worker. `turnhall.client.links.full_link` completes it."""


def add_authors(store: Store, names: Sequence[str], by: str, contest: str) -> list[NewAccount]:
    """For a contest's roster: all or none, in order. The caller has checked that `by` may."""
    return add_accounts(store, [(name, Role.AUTHOR) for name in names], by, contest)


def add_accounts(
    store: Store, wanted: Sequence[tuple[str, Role]], by: str, contest: str = ""
) -> list[NewAccount]:
    if len(wanted) > _MAX_USERS_AT_ONCE:
        raise InputError(f"add at most {_MAX_USERS_AT_ONCE:,} users at once.")
    if not wanted:
        return []
    now_ms = store.now_ms()
    users = [User(new_name(name), role, now_ms, roster_of=contest) for name, role in wanted]
    name, count = Counter(as_read(user.name) for user in users).most_common(1)[0]
    if count > 1:
        raise InputError(f'"{name}" is listed {count} times. Nobody was added.')
    made = []
    for user in users:
        give_token(user, token := new_token(), "", now_ms)
        link = give_link(user, new_link_key(), now_ms) if user.role in PEOPLE else ""
        made.append(NewAccount(user.name, token, link))
    if taken := store.accounts.add(users):
        raise Taken(f"there already is a user {', '.join(taken[:10])}. Nobody was added.")
    store.audit.add(by, "add user", *(f"{user.name} ({user.role})" for user in users))
    return made


def new_name(text: str) -> str:
    name = user_name(text)
    if as_read(name) in (HOUSE, *SERVICE_ACCOUNTS) or DELETED_USER.fullmatch(as_read(name)):
        raise Taken(f'"{name}" is a name that the hall keeps for itself.')
    return name


def give_token(user: User, token: str, label: str, now_ms: int) -> None:
    if (hashed := token_hash(token)) not in user.token_hashes:
        user.token_hashes.append(hashed)
        user.token_notes[hashed] = TokenNote(_label(label), now_ms)


def new_link_key() -> str:
    """Mail and chat programs would cut a dash or an underscore off the end of an address."""
    return token_hash(new_token())[:40]


def give_link(user: User, key: str, now_ms: int) -> str:
    """It replaces any earlier one. Return its address, which is a path if the site's is unknown."""
    user.link_hash = token_hash(key)
    user.link_expires_ms = now_ms + limit("password_link_days") * DAY_MS
    return site_url() + LINK_PATH + key


def give_session(user: User, secret: str, client: str, now_ms: int, token: str = "") -> None:
    """`token` is the hash of the token that it was started with. The oldest session makes room."""
    expires_ms = now_ms + limit("session_days") * DAY_MS
    session = Session(token_hash(secret), now_ms, expires_ms, _label(client), token)
    others = [each for each in user.sessions if each.hash != session.hash]
    user.sessions = [*others, session][-_MAX_SESSIONS:]


def _label(text: str) -> str:
    return printable(" ".join(text[:_MAX_LABEL_CHARACTERS].split()))
