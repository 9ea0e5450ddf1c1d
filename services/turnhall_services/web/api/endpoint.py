"""What describes an endpoint, and the kind that only relays one gRPC call."""

import re
from collections.abc import Awaitable, Callable, Mapping
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.errors import InputError, suggestion
from turnhall.files.document import shown
from turnhall.runtime.limits import limit
from turnhall_services.web import senders
from turnhall_services.web.fields import whole_number
from turnhall_services.web.visit import Visit

SEAT_HEADER = "X-Seat-Token"
PAGE_SIZE = 50
MAX_PAGE_SIZE = 1000
# A string, which may be left open, or the mark before a value.
_JSON_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)
_MAX_TOKENS = 1000
_TOKENS_PER_ENTRY = 8

Schema = dict[str, Any]
Shape = Descriptor | Schema
"""A message, or a JSON Schema that may have messages inside."""
TEXT: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}


class Endpoint(NamedTuple):
    """A plain handler runs in a thread and returns what `json_bytes` takes."""

    path: str
    summary: str
    handler: Callable[[Visit], object] | Callable[[Visit], Awaitable[Response]]
    reply: Shape
    query: Mapping[str, FieldDescriptor | Schema] = {}
    body: Descriptor | None = None
    takes_seat: bool = False
    media_type: str = "application/json"
    method: str = "GET"
    sender: senders.SenderCheck = senders.users
    """Who may write. Anyone may try to read."""
    size_limit: str = ""
    """The stated limit on the body, where a small one won't do."""

    def check_query(self, visit: Visit) -> None:
        for name in visit.request.query_params:
            if name not in self.query:
                hint = suggestion(name[:60], self.query)
                raise InputError(f"unknown parameter {shown(name)}.{hint}")


def object_of(**properties: Shape) -> Schema:
    return {"type": "object", "properties": properties}


def array_of(item: Shape) -> Schema:
    return {"type": "array", "items": item}


def path_names(path: str) -> list[str]:
    return re.findall(r"{(\w+)", path)


def relay(
    path: str,
    rpc: str,
    summary: str,
    *,
    method: str = "GET",
    sender: senders.SenderCheck = senders.users,
    size_limit: str = "",
    call: Callable[[Visit, Any], Message] | None = None,
) -> Endpoint:
    """`rpc` is a call on `HallClient`. Its request comes from the path and the query or body."""
    find, name = descriptor_pool.Default().FindMessageTypeByName, rpc.partition(".")[2]
    request_type, reply_type = (
        find(f"turnhall.v1.{name}Request"),
        find(f"turnhall.v1.{name}Response"),
    )
    fields = request_type.fields_by_name
    takes_seat = "seat_token" in fields
    elsewhere = [*path_names(path), "seat_token"]
    others = {key: fields[key] for key in fields if key not in elsewhere}
    query = others if method == "GET" else {}
    body = request_type if others and not query else None

    def handler(visit: Visit) -> object:
        request: Any = message_factory.GetMessageClass(request_type)()
        if body:
            _read_body(visit, request)
        for field in query.values():
            _read_parameter(visit, field, request)
        for key, value in visit.path.items():
            setattr(request, key, value)
        if takes_seat:
            request.seat_token = visit.request.headers.get(SEAT_HEADER, request.seat_token)
        return call(visit, request) if call else attrgetter(rpc)(visit.hall)(request)

    return Endpoint(
        path,
        summary,
        handler,
        reply_type,
        query,
        body,
        takes_seat,
        method=method,
        sender=sender,
        size_limit=size_limit,
    )


def page_size(visit: Visit) -> int:
    return visit.query.number("page_size", PAGE_SIZE, 1, MAX_PAGE_SIZE)


def _read_parameter(visit: Visit, field: FieldDescriptor, request: Message) -> None:
    name = field.name
    if field.has_presence and not visit.query.text(name):
        return
    if field.is_repeated:
        texts = ",".join(visit.request.query_params.getlist(name)).split(",")
        getattr(request, name).extend(whole_number(name, text) for text in texts if text)
    elif name == "page_size":
        setattr(request, name, page_size(visit))
    elif field.type == FieldDescriptor.TYPE_BOOL:
        setattr(request, name, visit.query.flag(name))
    elif field.type == FieldDescriptor.TYPE_STRING:
        setattr(request, name, visit.query.text(name))
    else:
        setattr(request, name, visit.query.number(name))


def _read_body(visit: Visit, request: Message) -> None:
    if not visit.request.headers.get("content-type", "").lower().startswith("application/json"):
        raise HTTPException(415, 'send the body with "Content-Type: application/json".')
    if not visit.body.lstrip().startswith(b"{"):
        raise InputError("the body must be a JSON object.")
    # Parsing takes time and memory for each value, and a few MB can hold a million.
    has_entries = not {"entries", "edit"}.isdisjoint(request.DESCRIPTOR.fields_by_name)
    max_tokens = _MAX_TOKENS + has_entries * _TOKENS_PER_ENTRY * limit("tournament_bots")
    if any(islice(_JSON_TOKEN.finditer(visit.body), max_tokens, None)):
        raise InputError(f"the body has more values than any {request.DESCRIPTOR.name} can.")
    try:
        json_format.Parse(visit.body, request)
    except (json_format.ParseError, ValueError) as error:
        cause = str(error).encode(errors="replace").decode().partition("\n")[0][:300]
        raise InputError(f"the body is no {request.DESCRIPTOR.name}: {cause}") from None
