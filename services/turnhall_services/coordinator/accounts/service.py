"""AccountService."""

from collections.abc import Callable

from turnhall.client.protos import timestamp
from turnhall.contests.names import contest_of
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.files.user_names import as_read
from turnhall.v1 import accounts_pb2 as pb
from turnhall.v1.accounts_pb2_grpc import AccountServiceServicer
from turnhall_services.coordinator.accounts.making import (
    SERVICE_ACCOUNTS,
    add_accounts,
    give_link,
    give_token,
    new_link_key,
    new_name,
)
from turnhall_services.coordinator.accounts.renaming import Renamer
from turnhall_services.coordinator.accounts.to_proto import (
    account_to_proto,
    public_id,
    user_to_proto,
)
from turnhall_services.rpc.access import PEOPLE, Caller, current_caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, OverLimit, WrongState
from turnhall_services.rpc.paging import page_of
from turnhall_services.store import Store
from turnhall_services.store.accounts import folded, new_token
from turnhall_services.store.documents import NameChange, Role, User

_ROLES = {pb.Role.Value(f"ROLE_{role.name}"): role for role in Role}
_MAX_TOKENS = 100


class AccountService(AccountServiceServicer):
    def __init__(self, store: Store, renamer: Renamer) -> None:
        self._store = store
        self._renamer = renamer

    def AddUsers(self, request: pb.AddUsersRequest, _: object) -> pb.AddUsersResponse:
        caller = current_caller()
        if not request.users:
            raise InputError("name a user to add.")
        wanted = [(user.name, _role(user.role or pb.ROLE_AUTHOR)) for user in request.users]
        for _name, role in wanted:
            _check_may_manage(caller, role)
        made = add_accounts(self._store, wanted, caller.name)
        return pb.AddUsersResponse(tokens=[a.token for a in made], links=[a.link for a in made])

    def ListUsers(self, request: pb.ListUsersRequest, _: object) -> pb.ListUsersResponse:
        caller, part = current_caller(), as_read(request.containing)
        if not (caller.is_staff or caller.assists):
            raise NotAllowed("only organizers and assistants see the list of users.")
        users = self._store.accounts.all()
        if not caller.is_staff:
            users = [user for user in users if _is_on_callers_roster(caller, user)]
        found = [user for user in users if part in as_read(user.name)] if part else users
        shown, token = page_of(request).cut(found)
        return pb.ListUsersResponse(users=map(self._shown, shown), next_page_token=token)

    def GetCaller(self, request: pb.GetCallerRequest, _: object) -> pb.GetCallerResponse:
        return pb.GetCallerResponse(user=self._shown(self._user(current_caller().name)))

    def GetAccount(self, request: pb.GetAccountRequest, _: object) -> pb.GetAccountResponse:
        user = self._own_or_managed(request.name)
        return account_to_proto(user, self._store.now_ms(), current_caller().credential)

    def IssueToken(self, request: pb.IssueTokenRequest, _: object) -> pb.IssueTokenResponse:
        user, token = _not_a_service(self._own_or_managed(request.name)), new_token()

        def one_more(stored: User) -> None:
            give_token(stored, token, request.label, self._store.now_ms())
            if len(stored.token_hashes) > _MAX_TOKENS:
                raise OverLimit(f"{user.name} has {_MAX_TOKENS} tokens already. Revoke some first.")

        self._change(user, one_more, "issue token")
        return pb.IssueTokenResponse(token=token)

    def RevokeTokens(self, request: pb.RevokeTokensRequest, _: object) -> pb.RevokeTokensResponse:
        user = _not_a_service(self._own_or_managed(request.name))
        if request.id:
            if request.lock_out:
                raise InputError("locking a user out ends all their tokens, so name none.")
            return self._revoke_one(user, request.id)

        def revoke(stored: User) -> None:
            stored.token_hashes, stored.sessions = [], []
            stored.link_hash, stored.link_expires_ms = "", 0
            if request.lock_out:
                stored.password_hash = stored.identity = ""

        self._change(user, revoke, "lock out" if request.lock_out else "revoke tokens")
        return pb.RevokeTokensResponse(revoked=len(user.token_hashes))

    def _revoke_one(self, user: User, token_id: str) -> pb.RevokeTokensResponse:
        if token_id not in map(public_id, user.token_hashes):
            raise NotFound(f"token of {user.name} with the id", token_id)

        def revoke(stored: User) -> None:
            stored.token_hashes = [h for h in stored.token_hashes if public_id(h) != token_id]

        self._change(user, revoke, "revoke token")
        return pb.RevokeTokensResponse(revoked=1)

    def EndSessions(self, request: pb.EndSessionsRequest, _: object) -> pb.EndSessionsResponse:
        user, now_ms = self._own_or_managed(request.name), self._store.now_ms()
        live = [public_id(each.hash) for each in user.sessions if each.expires_ms > now_ms]
        if request.id and request.id not in live:
            raise NotFound(f"session of {user.name} with the id", request.id)

        def end(stored: User) -> None:
            others = [each for each in stored.sessions if public_id(each.hash) != request.id]
            stored.sessions = others if request.id else []

        self._change(user, end, "end session" if request.id else "end sessions")
        return pb.EndSessionsResponse(ended=1 if request.id else len(live))

    def CreateLink(self, request: pb.CreateLinkRequest, _: object) -> pb.CreateLinkResponse:
        caller, key, response = current_caller(), new_link_key(), pb.CreateLinkResponse()

        def new_link(stored: User) -> None:
            # Whoever has the link has the account, so the right is checked in the same step.
            if not _is_on_callers_roster(caller, stored):
                _check_may_manage(caller, stored.role)
            if _not_a_service(stored).role not in PEOPLE:
                raise InputError(f"{stored.name} is a {stored.role}, and has no password.")
            response.link = give_link(stored, key, self._store.now_ms())

        user = self._change(self._user(request.name), new_link, "make link")
        return pb.CreateLinkResponse(
            name=user.name, link=response.link, expire_time=timestamp(user.link_expires_ms)
        )

    def UnlinkIdentity(
        self, request: pb.UnlinkIdentityRequest, _: object
    ) -> pb.UnlinkIdentityResponse:
        def unlink(stored: User) -> None:
            is_own = stored.name == current_caller().name
            if is_own and stored.identity and not stored.password_hash:
                raise WrongState("set a password first, or you would have no way to sign in.")
            stored.identity = ""

        self._change(self._own_or_managed(request.name), unlink, "unlink identity")
        return pb.UnlinkIdentityResponse()

    def ChangeRole(self, request: pb.ChangeRoleRequest, _: object) -> pb.ChangeRoleResponse:
        user, role = _not_oneself(_not_a_service(self._user(request.name))), _role(request.role)
        if not {user.role, role} <= PEOPLE:
            raise InputError("a role changes only among author, organizer and admin.")

        def change(stored: User) -> None:
            if stored.role is not role:
                # Whoever made the link may have had no right to an account of the new role.
                stored.role, stored.link_hash, stored.link_expires_ms = role, "", 0

        changed = self._change(user, change, "change role", f" ({role})")
        return pb.ChangeRoleResponse(user=self._shown(changed))

    def RenameUser(self, request: pb.RenameUserRequest, _: object) -> pb.RenameUserResponse:
        new, earlier = new_name(request.new_name), self._finish_earlier(request.name)
        user = _not_a_service(self._user(earlier.new if earlier else request.name))
        if user.name != new:
            self._renamer.rename(user, new, current_caller().name)
        return pb.RenameUserResponse(user=self._shown(self._user(new)))

    def DeleteUser(self, request: pb.DeleteUserRequest, _: object) -> pb.DeleteUserResponse:
        if (earlier := self._finish_earlier(request.name)) and earlier.is_deletion:
            return pb.DeleteUserResponse(shown_as=earlier.new)
        user = _not_oneself(_not_a_service(self._user(request.name)))
        return pb.DeleteUserResponse(shown_as=self._renamer.delete(user, current_caller().name))

    def _finish_earlier(self, name: str) -> NameChange | None:
        """Finish the changes that were cut short, and return the one from this name, if any."""
        pending = self._store.name_changes.pending()
        for change in pending:
            self._renamer.finish(change)
        return next((change for change in pending if folded(change.old) == folded(name)), None)

    def _shown(self, user: User) -> pb.User:
        return user_to_proto(user, self._store.now_ms())

    def _user(self, name: str) -> User:
        user = self._store.accounts.get(clean_name(name, "a user's name"))
        if user is None:
            raise NotFound("user", name)
        return user

    def _own_or_managed(self, name: str) -> User:
        user, caller = self._user(name), current_caller()
        if user.name != caller.name:
            _check_may_manage(caller, user.role)
        return user

    def _change(
        self, user: User, edit: Callable[[User], None], action: str, note: str = ""
    ) -> User:
        changed = self._store.accounts.change(user, edit)
        if changed is None:
            raise NotFound("user", user.name)
        self._store.audit.add(current_caller().name, action, user.name + note)
        return changed


def _role(role: pb.Role.ValueType) -> Role:
    if role not in _ROLES:
        raise InputError(f"a role is one of: {', '.join(Role)}.")
    return _ROLES[role]


def _not_a_service(user: User) -> User:
    if user.name in SERVICE_ACCOUNTS:
        raise InputError(
            f"{user.name} is the hall's own account, and its token is one of the hall's settings."
        )
    return user


def _not_oneself(user: User) -> User:
    if user.name == current_caller().name:
        raise InputError("another admin must do that to your account, so that one is always left.")
    return user


def _check_may_manage(caller: Caller, role: Role) -> None:
    if caller.role is not Role.ADMIN and (caller.role, role) != (Role.ORGANIZER, Role.AUTHOR):
        raise NotAllowed("an organizer manages authors' accounts, and only an admin all others.")


def _is_on_callers_roster(caller: Caller, user: User) -> bool:
    """False once the account has rights that the caller lacks, since a link would pass them on."""
    contests = (user.roster_of, *user.assists, *map(contest_of, user.teams))
    return bool(user.roster_of) and user.role is Role.AUTHOR and all(map(caller.manages, contests))
