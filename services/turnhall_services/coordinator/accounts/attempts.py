"""Limits how often an address, or anyone, may try a password or a code."""

from turnhall.files.user_names import as_read
from turnhall.runtime.limits import limit
from turnhall_services.rpc.errors import OverLimit
from turnhall_services.store import Store
from turnhall_services.store.documents import User
from turnhall_services.store.keys import digest

# The addresses that an account has never signed in from share this many times one address's limit.
_UNKNOWN_ADDRESS_FACTOR = 3
_MAX_KNOWN_ADDRESSES = 8


def count_attempt(store: Store, address: str) -> None:
    """Count a call that costs a hash or tries a code. The limit allows for a class behind a NAT."""
    kind = "sign_ins_per_minute"
    if store.accounts.count_this_minute(address, kind) > limit(kind):
        raise OverLimit("there have been too many attempts from your network. Wait a minute.")


def count_guess(store: Store, name: str, user: User | None, address: str) -> None:
    """Counted alike whether or not the name has a `user`.

    Strangers can use up only the guesses of addresses that the user has never signed in from.
    """
    kind, account = "password_guesses_per_minute", as_read(name)
    is_over = store.accounts.count_this_minute(f"{account}/{address}", kind) > limit(kind)
    if not is_over and not (user and digest(address) in user.addresses):
        is_over = store.accounts.count_this_minute(account, kind) > _UNKNOWN_ADDRESS_FACTOR * limit(
            kind
        )
    if is_over:
        raise OverLimit("there have been too many attempts for this name. Wait a minute.")
    count_attempt(store, address)


def forget_guesses(store: Store, name: str, address: str) -> None:
    store.accounts.forget_count(f"{as_read(name)}/{address}", "password_guesses_per_minute")


def remember_address(user: User, address: str) -> None:
    others = [each for each in user.addresses if each != digest(address)]
    user.addresses = [*others, digest(address)][-_MAX_KNOWN_ADDRESSES:]
