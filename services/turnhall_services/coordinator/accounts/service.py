"""AccountService."""

from collections import Counter

from turnhall.client.protos import timestamp
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.v1 import accounts_pb2 as pb
from turnhall.v1.accounts_pb2_grpc import AccountServiceServicer
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, OverLimit, Taken
from turnhall_services.rpc.paging import page_of
from turnhall_services.store import Store
from turnhall_services.store.accounts import folded, new_token, token_hash
from turnhall_services.store.documents import HOUSE, Role, User

LOCAL_USER = "local"
# Their tokens come from the operator's settings, which would undo any change made here.
SERVICE_ACCOUNTS = {
    LOCAL_USER: Role.ADMIN,
    "admin": Role.ADMIN,
    "worker": Role.WORKER,
    "web": Role.GUEST,
}

_ROLES = {pb.Role.Value(f"ROLE_{role.name}"): role for role in Role}
_MAX_USERS_AT_ONCE = 10_000
_MAX_TOKENS = 100


class AccountService(AccountServiceServicer):
    def __init__(self, store: Store) -> None:
        self._store = store

    def AddUsers(self, request: pb.AddUsersRequest, _: object) -> pb.AddUsersResponse:
        caller = current_caller()
        if not 1 <= len(request.users) <= _MAX_USERS_AT_ONCE:
            raise InputError(f"add 1 to {_MAX_USERS_AT_ONCE:,} users at once.")
        tokens = [new_token() for _ in request.users]
        users = []
        for wanted, token in zip(request.users, tokens, strict=True):
            name = clean_name(wanted.name, "a user's name", forbidden="/@:")
            if folded(name) in (HOUSE, *SERVICE_ACCOUNTS) or name in (".", ".."):
                raise Taken(f'"{name}" is a name that the hall keeps for itself.')
            if wanted.role and wanted.role not in _ROLES:
                raise InputError(f"{name} has an unknown role.")
            users.append(User(name, _ROLES.get(wanted.role, Role.AUTHOR), self._store.now_ms()))
            users[-1].token_hashes = [token_hash(token)]
            _check_may_manage(caller, users[-1])
        name, count = Counter(folded(user.name) for user in users).most_common(1)[0]
        if count > 1:
            raise InputError(f'"{name}" is listed {count} times. Nobody was added.')
        if taken := self._store.accounts.add(users):
            raise Taken(f"there already is a user {', '.join(taken[:10])}. Nobody was added.")
        added = (f"{user.name} ({user.role})" for user in users)
        self._store.audit.add(current_caller().name, "add user", *added)
        return pb.AddUsersResponse(tokens=tokens)

    def ListUsers(self, request: pb.ListUsersRequest, _: object) -> pb.ListUsersResponse:
        users, token = page_of(request).cut(self._store.accounts.all())
        return pb.ListUsersResponse(users=map(_to_proto, users), next_page_token=token)

    def GetCaller(self, request: pb.GetCallerRequest, _: object) -> pb.GetCallerResponse:
        return pb.GetCallerResponse(user=_to_proto(self._user(current_caller().name)))

    def IssueToken(self, request: pb.IssueTokenRequest, _: object) -> pb.IssueTokenResponse:
        user, token = self._managed_user(request.name, current_caller()), new_token()

        def one_more(hashes: list[str]) -> list[str]:
            others = [each for each in hashes if each != token_hash(token)]
            if len(others) >= _MAX_TOKENS:
                raise OverLimit(f"{user.name} has {_MAX_TOKENS} tokens already. Revoke them first.")
            return [*others, token_hash(token)]

        self._store.accounts.change_tokens(user.name, one_more)
        self._store.audit.add(current_caller().name, "issue token", user.name)
        return pb.IssueTokenResponse(token=token)

    def RevokeTokens(self, request: pb.RevokeTokensRequest, _: object) -> pb.RevokeTokensResponse:
        user = self._managed_user(request.name, current_caller())
        before = self._store.accounts.change_tokens(user.name, lambda _: []) or user
        self._store.audit.add(current_caller().name, "revoke tokens", user.name)
        return pb.RevokeTokensResponse(revoked=len(before.token_hashes))

    def _user(self, name: str) -> User:
        user = self._store.accounts.get(clean_name(name, "a user's name"))
        if user is None:
            raise NotFound("user", name)
        return user

    def _managed_user(self, name: str, caller: Caller) -> User:
        user = self._user(name)
        if user.name != caller.name:
            _check_may_manage(caller, user)
        if user.name in SERVICE_ACCOUNTS:
            raise InputError(
                f"the token of {user.name} is one of the hall's settings. Change that."
            )
        return user


def _check_may_manage(caller: Caller, user: User) -> None:
    if caller.role is not Role.ADMIN and (caller.role, user.role) != (Role.ORGANIZER, Role.AUTHOR):
        raise NotAllowed("an organizer manages authors' accounts, and only an admin all others.")


def _to_proto(user: User) -> pb.User:
    return pb.User(
        name=user.name,
        role=pb.Role.Value(f"ROLE_{user.role.name}"),
        create_time=timestamp(user.created_ms),
        token_count=len(user.token_hashes),
        teams=user.teams,
        assists=user.assists,
    )
