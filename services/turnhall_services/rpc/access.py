"""Who may make each call. A call with no row here is always refused.

A handler narrows this where it depends on the thing asked for: an author's own bot, a seat's token.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

from turnhall.contests.names import contest_of
from turnhall.errors import InputError
from turnhall.runtime.account_settings import SESSION_PREFIX
from turnhall.runtime.limits import limit
from turnhall_services.rpc.errors import NotAllowed, NotSignedIn, OverLimit
from turnhall_services.store import Store
from turnhall_services.store.accounts import token_hash
from turnhall_services.store.documents import Role

_MAX_ID_CHARACTERS = 200


class Caller(NamedTuple):
    name: str = ""
    role: Role | None = None
    """None for a call with no token."""
    teams: Sequence[str] = ()
    assists: Sequence[str] = ()
    credential: str = ""
    """The hash of the token or the session that the call carries."""

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    def manages(self, contest: str) -> bool:
        """A contest and its tournaments. With "", those that belong to no contest."""
        return self.is_staff or contest in self.assists

    def acts_as(self, owner: str) -> bool:
        return self.role in PEOPLE and (owner == self.name or owner in self.teams)

    def may_see_source_of(self, owner: str) -> bool:
        return self.acts_as(owner) or self.manages(contest_of(owner))

    def scoped(self, what: str, text: str) -> str:
        """The caller's own id for something, made so that it can't collide with another's."""
        if len(text) > _MAX_ID_CHARACTERS:
            raise InputError(f"{what} is longer than {_MAX_ID_CHARACTERS} characters.")
        return f"{what}/{self.name}/{text}" if text else ""


CALLER: ContextVar[Caller] = ContextVar("caller")
current_caller = CALLER.get
"""Who makes the call that is being answered. The interceptor has admitted them."""


class Access(NamedTuple):
    roles: frozenset[Role] | None
    """None: anyone, with or without a token."""
    rate: str = ""
    """The limit that the call counts against, for authors and guests."""


STAFF = frozenset({Role.ORGANIZER, Role.ADMIN})
PEOPLE = STAFF | {Role.AUTHOR}

_ANYONE = Access(None)
_ANY_TOKEN = Access(frozenset(Role))
_ADMINS = Access(frozenset({Role.ADMIN}))
_WORKERS = Access(frozenset({Role.WORKER}))
_WRITE = Access(PEOPLE, "writes_per_minute")
_UPLOAD = Access(PEOPLE, "submissions_per_minute")
# The request's seat token is all that counts, so the caller's account is not even looked up.
SEAT_HOLDER = Access(None, "seat")

ACCESS = {
    "AddUsers": Access(STAFF),
    "ListUsers": Access(PEOPLE),
    "GetCaller": _ANY_TOKEN,
    "IssueToken": _WRITE,
    "RevokeTokens": _WRITE,
    "GetAccount": Access(PEOPLE),
    "EndSessions": _WRITE,
    "CreateLink": _WRITE,
    "UnlinkIdentity": _WRITE,
    "GetSignInOptions": _ANYONE,
    "SignIn": _ANYONE,
    "SignOut": _ANY_TOKEN,
    "SignUp": _ANYONE,
    "GetLink": _ANYONE,
    "UseLink": _ANYONE,
    "ChangePassword": _WRITE,
    "BeginProviderSignIn": _ANYONE,
    "FinishProviderSignIn": _ANYONE,
    "ChangeRole": _ADMINS,
    "RenameUser": _ADMINS,
    "DeleteUser": _ADMINS,
    "SubmitBot": _UPLOAD,
    "RegisterRemoteBot": _UPLOAD,
    "DeleteBot": _WRITE,
    "ListBots": _ANYONE,
    "GetBot": _ANYONE,
    "GetLogs": Access(PEOPLE),
    "HasFile": _ANY_TOKEN,
    "UploadFile": _UPLOAD,
    "DownloadFile": _ANY_TOKEN,
    "GetHall": _ANYONE,
    "ListWorkers": _ANYONE,
    "ListLeaderboards": _ANYONE,
    "GetLeaderboard": _ANYONE,
    "GetBotResults": _ANYONE,
    "CreateMatch": Access(PEOPLE | {Role.GUEST}, "writes_per_minute"),
    "SubmitMoves": _ANYONE,
    "SubmitMove": SEAT_HOLDER,
    "PreviewMove": SEAT_HOLDER,
    "TakeSeat": SEAT_HOLDER,
    "PlayAgain": Access(PEOPLE | {Role.GUEST}, "writes_per_minute"),
    "GetMatch": _ANYONE,
    "WatchMatch": _ANYONE,
    "CancelMatch": Access(STAFF),
    "GetRecord": _ANYONE,
    "ListLiveMatches": _ANYONE,
    "TakeTurns": Access(PEOPLE),
    "AnswerTurn": Access(PEOPLE),
    "CreateTournament": _WRITE,
    "ChangeTournament": _WRITE,
    "CorrectTournament": _WRITE,
    "EnterBot": _WRITE,
    "WithdrawBot": _WRITE,
    "ListTournaments": _ANYONE,
    "GetTournament": _ANYONE,
    "WatchTournament": _ANYONE,
    "GetCrosstable": _ANYONE,
    "ListMatches": _ANYONE,
    "ExportMatches": _ANYONE,
    "ListAuditEntries": Access(PEOPLE),
    "CreateContest": Access(STAFF),
    "EditContest": _WRITE,
    "ChangeContest": _WRITE,
    "ListContests": _ANYONE,
    "GetContest": _ANYONE,
    "AddRoster": _WRITE,
    "JoinContest": _WRITE,
    "GetMarks": Access(PEOPLE),
    "ClaimWork": _WORKERS,
    "AwaitWork": _WORKERS,
    "RenewLease": _WORKERS,
    "ReleaseLease": _WORKERS,
    "ReportWorker": _WORKERS,
}


def admit(store: Store, call: str, token: str) -> Caller:
    """Return who is calling, and count the call against their rate. Raises `RpcError`."""
    caller, rate = identify(store, call, token), ACCESS[call].rate
    if rate and caller.role and not caller.is_staff:
        most, count = limit(rate), 0
        # A full Redis can't count, and takes only the changes that make room, such as a cancel.
        with store.connection.unless_down():
            count = store.accounts.count_this_minute(caller.name, rate)
        if count > most:
            what = rate.replace("_per_minute", " a minute")
            raise OverLimit(f"the limit is {most} {what}. Wait a minute, and try again.")
    return caller


def admit_worker(store: Store, call: str, token: str) -> Caller:
    """For the port of invited workers, where not even what is public is open to others."""
    if (caller := identify(store, call, token)).role is not Role.WORKER:
        raise NotAllowed("this port is only for the workers that the hall has invited.")
    return caller


def identify(store: Store, call: str, token: str) -> Caller:
    """As `admit`, with nothing counted: for a call that is under way already."""
    access = ACCESS[call]
    if access is SEAT_HOLDER or not (token or access.roles):
        return Caller()
    if not token:
        raise NotSignedIn("this needs a token. Get one from an organizer, then `turnhall login`.")
    user = store.accounts.holder_of(token)
    if user is None and token.startswith(SESSION_PREFIX):
        raise NotSignedIn("this session has ended. Sign in again: `turnhall login`.")
    if user is None:
        raise NotSignedIn("the hall doesn't know this token, or has revoked it. Ask for a new one.")
    if access.roles is not None and user.role not in access.roles:
        wanted = " or ".join(role for role in Role if role in access.roles)
        raise NotAllowed(f"{user.name} has the role {user.role}, and this is for: {wanted}.")
    return Caller(user.name, user.role, user.teams, user.assists, token_hash(token))
