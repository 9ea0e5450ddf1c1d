"""Maps errors to HTTP statuses and messages."""

from http import HTTPStatus
from typing import NamedTuple

from grpc import StatusCode
from starlette.exceptions import HTTPException

from turnhall.client import Refused
from turnhall.errors import TurnhallError, Unreachable

_STATUS_OF_CODE = {
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.DATA_LOSS: 500,
}


class Failure(NamedTuple):
    status: int
    reason: str
    """For programs: the hall's own reason, or the name of the status."""
    message: str


def field_of(error: Exception) -> str:
    """The form's field at fault, where that is known."""
    return error.field if isinstance(error, Refused) else getattr(error, "key", "")


def failure_of(error: Exception) -> Failure:
    if isinstance(error, Refused):
        return Failure(_STATUS_OF_CODE.get(error.code, 400), error.reason, str(error))
    if isinstance(error, Unreachable):
        # Its own message is for an operator, and names an address inside the cluster.
        status, message = 503, "the hall can't answer just now. Try again in a moment."
    elif isinstance(error, TurnhallError):
        status, message = 400, str(error)
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        if status == 404 and message == HTTPStatus.NOT_FOUND.phrase:
            message = "nothing is at this address."
    else:
        status, message = 500, "the site has a fault, which is in its log."
    return Failure(status, HTTPStatus(status).name, message)
