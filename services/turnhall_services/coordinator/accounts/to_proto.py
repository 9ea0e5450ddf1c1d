"""Accounts, as the API shows them."""

from turnhall.client.protos import timestamp
from turnhall.v1 import accounts_pb2 as pb
from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS
from turnhall_services.store.documents import TokenNote, User

_ID_CHARACTERS = 8


def public_id(hashed: str) -> str:
    """Of a token or a session."""
    return hashed[:_ID_CHARACTERS]


def user_to_proto(user: User, now_ms: int) -> pb.User:
    return pb.User(
        name=user.name,
        role=pb.Role.Value(f"ROLE_{user.role.name}"),
        create_time=timestamp(user.created_ms),
        token_count=len(user.token_hashes),
        teams=user.teams,
        assists=user.assists,
        built_in=user.name in SERVICE_ACCOUNTS,
        roster_of=user.roster_of,
        has_password=bool(user.password_hash),
        has_identity=bool(user.identity),
        session_count=sum(session.expires_ms > now_ms for session in user.sessions),
        link_expire_time=timestamp(user.link_expires_ms if user.link_expires_ms > now_ms else 0),
    )


def account_to_proto(user: User, now_ms: int, current: str) -> pb.GetAccountResponse:
    """`current` is the hash of the secret that the call carries."""
    shown = pb.GetAccountResponse(user=user_to_proto(user, now_ms))
    for hashed in user.token_hashes:
        note = user.token_notes.get(hashed) or TokenNote()
        shown.tokens.add(
            id=public_id(hashed),
            label=note.label,
            create_time=timestamp(note.created_ms),
            current=hashed == current,
        )
    for session in user.sessions:
        if session.expires_ms > now_ms:
            shown.sessions.add(
                id=public_id(session.hash),
                label=session.client,
                create_time=timestamp(session.created_ms),
                expire_time=timestamp(session.expires_ms),
                current=session.hash == current,
            )
    return shown
