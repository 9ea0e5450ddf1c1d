"""Ways to say no. Each has a gRPC status, and a reason that programs can read."""

from grpc import StatusCode

from turnhall.errors import InputError
from turnhall.names import printable


class Denial(InputError):
    code: StatusCode
    reason: str


class NotFound(Denial):
    code = StatusCode.NOT_FOUND
    reason = "NOT_FOUND"

    def __init__(self, what: str, name: str, advice: str = "") -> None:
        super().__init__(f'there is no {what} "{printable(name[:200])}".{advice}')


class Taken(Denial):
    code = StatusCode.ALREADY_EXISTS
    reason = "TAKEN"


class NotSignedIn(Denial):
    code = StatusCode.UNAUTHENTICATED
    reason = "NOT_SIGNED_IN"


class NotAllowed(Denial):
    code = StatusCode.PERMISSION_DENIED
    reason = "NOT_ALLOWED"


class WrongState(Denial):
    code = StatusCode.FAILED_PRECONDITION
    reason = "WRONG_STATE"


class RulesDiffer(WrongState):
    reason = "RULES_DIFFER"


class OverLimit(Denial):
    code = StatusCode.RESOURCE_EXHAUSTED
    reason = "OVER_LIMIT"
