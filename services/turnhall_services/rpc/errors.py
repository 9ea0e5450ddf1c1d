"""Ways to say no. Each has a gRPC status, and a reason that programs can read."""

from collections.abc import Iterator
from contextlib import contextmanager

from grpc import StatusCode

from turnhall.errors import InputError
from turnhall.files.names import printable


class RpcError(InputError):
    code: StatusCode
    reason: str


class NotFound(RpcError):
    code = StatusCode.NOT_FOUND
    reason = "NOT_FOUND"

    def __init__(self, what: str, name: str, advice: str = "") -> None:
        super().__init__(f'there is no {what} "{printable(name[:200])}".{advice}')


class Taken(RpcError):
    code = StatusCode.ALREADY_EXISTS
    reason = "TAKEN"


class NotSignedIn(RpcError):
    code = StatusCode.UNAUTHENTICATED
    reason = "NOT_SIGNED_IN"


class NotAllowed(RpcError):
    code = StatusCode.PERMISSION_DENIED
    reason = "NOT_ALLOWED"


class WrongState(RpcError):
    code = StatusCode.FAILED_PRECONDITION
    reason = "WRONG_STATE"


class RulesDiffer(WrongState):
    reason = "RULES_DIFFER"


class OverLimit(RpcError):
    code = StatusCode.RESOURCE_EXHAUSTED
    reason = "OVER_LIMIT"


@contextmanager
def about(field: str) -> Iterator[None]:
    """Tell the caller which field of the request a refusal in this block is about."""
    try:
        yield
    except InputError as error:
        error.key = field
        raise
