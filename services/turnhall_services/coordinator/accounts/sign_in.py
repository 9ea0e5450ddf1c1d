"""SignInService. Its coroutines wait for a hash or for the provider without holding a thread."""

from asyncio import to_thread
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from turnhall.errors import InputError
from turnhall.files.names import composed
from turnhall.runtime.account_settings import SESSION_PREFIX, provider_settings, sign_up_policy
from turnhall.runtime.addresses import client_of
from turnhall.runtime.limits import limit
from turnhall.v1 import sign_in_pb2 as pb
from turnhall.v1.sign_in_pb2_grpc import SignInServiceServicer
from turnhall_services.coordinator.accounts import attempts, passwords, provider
from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS, give_session, new_name
from turnhall_services.coordinator.accounts.sign_up import check_may_sign_up
from turnhall_services.coordinator.accounts.to_proto import user_to_proto
from turnhall_services.rpc.access import PEOPLE, current_caller
from turnhall_services.rpc.errors import NotAllowed, NotSignedIn, OverLimit, Taken, WrongState
from turnhall_services.store import Store
from turnhall_services.store.accounts import IdentityTaken, new_token, token_hash
from turnhall_services.store.documents import Role, User

_WRONG = "the name or the password is wrong."
_DEAD_LINK = "this link has been used or replaced, or has expired. Ask an organizer for a new one."
_MAX_ADDRESS_CHARACTERS = 64
_MAX_KEPT_CHARACTERS = 2000


class SignInService(SignInServiceServicer):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._hasher = passwords.Hasher()

    def GetSignInOptions(
        self, request: pb.GetSignInOptionsRequest, _: object
    ) -> pb.GetSignInOptionsResponse:
        settings = provider_settings()
        return pb.GetSignInOptionsResponse(
            open_sign_up=sign_up_policy() == "open", provider=settings.name if settings else ""
        )

    async def SignIn(self, request: pb.SignInRequest, context: Any) -> pb.SignInResponse:
        origin = _origin(request.origin, context)
        if request.token:
            return pb.SignInResponse(session=await to_thread(self._by_token, request.token, origin))
        if not (request.name.strip() and request.password):
            raise InputError("give a name and a password.")
        user = await self._verified(request.name, request.password, origin)
        if user is None:
            raise NotSignedIn(_WRONG)

        def is_still_right(stored: User) -> None:
            if stored.password_hash != user.password_hash:
                raise NotSignedIn(_WRONG)

        return pb.SignInResponse(session=await to_thread(self._start, user, origin, is_still_right))

    def _by_token(self, token: str, origin: pb.Origin) -> pb.NewSession:
        """Not counted by address, so that it still works while someone there floods the hall."""
        user, hashed = self._store.accounts.holder_of(token), token_hash(token)
        if user is None or hashed not in user.token_hashes:
            raise NotSignedIn("the hall doesn't know this token, or has revoked it.")
        kind = "sign_ins_per_minute"
        if self._store.accounts.count_this_minute(hashed, kind) > limit(kind):
            raise OverLimit("this token has signed in too often. Wait a minute.")
        return self._start(user, origin, token=hashed)

    async def _verified(self, name: str, password: str, origin: pb.Origin) -> User | None:
        def find() -> User | None:
            user = self._store.accounts.get(composed(name.strip()))
            attempts.count_guess(self._store, name, user, origin.address)
            return user if user and user.role in PEOPLE else None

        user = await to_thread(find)
        if not await self._hasher.matches(user.password_hash if user else "", password):
            return None
        await to_thread(attempts.forget_guesses, self._store, name, origin.address)
        return user

    def _start(
        self,
        user: User,
        origin: pb.Origin,
        edit: Callable[[User], None] = lambda _: None,
        token: str = "",
    ) -> pb.NewSession:
        """Start a session, in one step with `edit`."""
        secret, now_ms = new_token(SESSION_PREFIX), self._store.now_ms()

        def start(stored: User) -> None:
            # If Redis's reply was lost, this runs again and finds the session already stored.
            if all(each.hash != token_hash(secret) for each in stored.sessions):
                edit(stored)
                give_session(stored, secret, origin.client, now_ms, token)
                attempts.remember_address(stored, origin.address)

        changed = self._change(user, start)
        return pb.NewSession(secret=secret, user=user_to_proto(changed, now_ms))

    def _change(self, user: User, edit: Callable[[User], None]) -> User:
        if changed := self._store.accounts.change(user, edit):
            return changed
        raise NotSignedIn("this account has just been renamed or deleted.")

    def _caller(self) -> User:
        user = self._store.accounts.holder_of_hash(current_caller().credential)
        if user is None or user.role not in PEOPLE:
            raise NotSignedIn("sign in first.")
        if user.name in SERVICE_ACCOUNTS:
            raise InputError(
                f"{user.name} signs in only by the token in the hall's settings. "
                "Add an account for yourself, with the role admin."
            )
        return user

    def SignOut(self, request: pb.SignOutRequest, _: object) -> pb.SignOutResponse:
        credential = current_caller().credential

        def end(stored: User) -> None:
            stored.sessions = [each for each in stored.sessions if each.hash != credential]

        if user := self._store.accounts.holder_of_hash(credential):
            self._store.accounts.change(user, end)
        return pb.SignOutResponse()

    async def SignUp(self, request: pb.SignUpRequest, context: Any) -> pb.SignUpResponse:
        origin = _origin(request.origin, context)
        user = await to_thread(self._newcomer, request, origin)
        if not request.ticket:
            user.password_hash = await self._hasher.hash(request.password)
        return pb.SignUpResponse(session=await to_thread(self._add, user, origin))

    def _newcomer(self, request: pb.SignUpRequest, origin: pb.Origin) -> User:
        user = User(new_name(request.name), Role.AUTHOR, self._store.now_ms())
        attempts.count_attempt(self._store, origin.address)
        if request.ticket:
            user.identity = provider.identity_of(self._store, request.ticket)
        else:
            passwords.check_new_password(request.password, user.name)
        check_may_sign_up(self._store, request)
        if self._store.accounts.get(user.name):
            raise _taken(user.name)
        kind = "sign_ups_per_hour"
        if self._store.accounts.count_within(3600, origin.address, kind) > limit(kind):
            raise OverLimit("too many accounts were made from your network. Try again in an hour.")
        return user

    def _add(self, user: User, origin: pb.Origin) -> pb.NewSession:
        give_session(user, secret := new_token(SESSION_PREFIX), origin.client, user.created_ms)
        attempts.remember_address(user, origin.address)
        try:
            if self._store.accounts.add([user]):
                raise _taken(user.name)
        except IdentityTaken:
            raise Taken("you have an account already. Sign in again.") from None
        self._store.audit.add(user.name, "sign up", user.name)
        return pb.NewSession(secret=secret, user=user_to_proto(user, user.created_ms))

    def GetLink(self, request: pb.GetLinkRequest, _: object) -> pb.GetLinkResponse:
        return pb.GetLinkResponse(name=self._holder_of_link(request.key).name)

    def _holder_of_link(self, key: str) -> User:
        if user := self._store.accounts.holder_of_link(key):
            return user
        raise WrongState(_DEAD_LINK)

    async def UseLink(self, request: pb.UseLinkRequest, context: Any) -> pb.UseLinkResponse:
        origin = _origin(request.origin, context)
        user = await to_thread(self._holder_of_link, request.key)
        hashed = await self._new_password(request.password, user, origin)

        def use(stored: User) -> None:
            if stored.link_hash != user.link_hash:
                raise WrongState(_DEAD_LINK)
            _set_password(stored, hashed)

        session = await to_thread(self._start, user, origin, use)
        await to_thread(self._store.audit.add, user.name, "use link", user.name)
        return pb.UseLinkResponse(session=session)

    async def ChangePassword(
        self, request: pb.ChangePasswordRequest, context: Any
    ) -> pb.ChangePasswordResponse:
        origin, user = _origin(request.origin, context), await to_thread(self._caller)
        if user.password_hash and not await self._verified(user.name, request.old_password, origin):
            raise NotAllowed("your present password is not that. Nothing was changed.")
        hashed = await self._new_password(request.password, user, origin)

        def change(stored: User) -> None:
            if stored.password_hash not in (user.password_hash, hashed):
                raise WrongState("the password has just been changed elsewhere.")
            _set_password(stored, hashed)

        response = pb.ChangePasswordResponse()
        if current_caller().credential in user.token_hashes:
            await to_thread(self._change, user, change)
        else:
            response.session.CopyFrom(await to_thread(self._start, user, origin, change))
        await to_thread(self._store.audit.add, user.name, "change password", user.name)
        return response

    async def _new_password(self, password: str, user: User, origin: pb.Origin) -> str:
        passwords.check_new_password(password, user.name)
        await to_thread(attempts.count_attempt, self._store, origin.address)
        return await self._hasher.hash(password)

    async def BeginProviderSignIn(
        self, request: pb.BeginProviderSignInRequest, context: Any
    ) -> pb.BeginProviderSignInResponse:
        address = _origin(request.origin, context).address
        if request.link_identity:
            address = f"linking/{(await to_thread(self._caller)).name}"
        await to_thread(attempts.count_attempt, self._store, address)
        kept = (request.next, request.contest, request.code)
        if sum(map(len, kept)) > _MAX_KEPT_CHARACTERS:
            raise InputError("the address to return to is too long.")
        linking = current_caller().credential if request.link_identity else ""
        url, secret = await provider.begin(self._store, provider.Purpose(linking, *kept))
        return pb.BeginProviderSignInResponse(url=url, browser_secret=secret)

    async def FinishProviderSignIn(
        self, request: pb.FinishProviderSignInRequest, context: Any
    ) -> pb.FinishProviderSignInResponse:
        verified = await provider.finish(
            self._store, request.browser_secret, request.state, request.authorization_code
        )
        if verified.purpose.linking:
            await to_thread(self._link, verified)
            return pb.FinishProviderSignInResponse()
        return await to_thread(self._admit, verified, _origin(request.origin, context))

    def _link(self, verified: provider.Verified) -> None:
        if verified.purpose.linking != current_caller().credential:
            raise WrongState("you have signed in or out since you began linking. Start again.")

        def link(stored: User) -> None:
            stored.identity = verified.identity

        try:
            user = self._change(self._caller(), link)
        except IdentityTaken:
            raise Taken("that identity signs in to another account. Unlink it there.") from None
        self._store.audit.add(user.name, "link identity", user.name)

    def _admit(
        self, verified: provider.Verified, origin: pb.Origin
    ) -> pb.FinishProviderSignInResponse:
        purpose = verified.purpose
        response = pb.FinishProviderSignInResponse(
            next=purpose.next, contest=purpose.contest, code=purpose.code
        )

        def is_still_linked(stored: User) -> None:
            if stored.identity != verified.identity:
                raise NotSignedIn("this account has just been unlinked from the provider.")

        if user := self._store.accounts.holder_of_identity(verified.identity):
            response.session.CopyFrom(self._start(user, origin, is_still_linked))
            return response
        response.ticket = provider.new_ticket(self._store, verified.identity)
        response.suggested_name = verified.suggested_name
        # A contest's code can still be mended on the next page. SignUp decides in any case.
        if not purpose.contest:
            check_may_sign_up(self._store, pb.SignUpRequest(ticket=response.ticket))
        return response


def _set_password(user: User, hashed: str) -> None:
    user.password_hash, user.sessions = hashed, []
    user.link_hash, user.link_expires_ms = "", 0


def _taken(name: str) -> Taken:
    return Taken(f'the name "{name}" is taken. Choose another, or sign in if it is yours.')


def _origin(given: pb.Origin, context: Any) -> pb.Origin:
    """Only the site is trusted to name an address. For others it is that of their connection."""
    caller = current_caller()
    if caller.role is Role.GUEST and given.address:
        address = given.address[:_MAX_ADDRESS_CHARACTERS]
    else:
        # Such as "ipv6:%5B::1%5D:50000".
        host = unquote(context.peer()).partition(":")[2].rpartition(":")[0]
        address = client_of(host.strip("[]"))
    return pb.Origin(address=address, client=given.client)
