"""What describes an endpoint, and the kind that only relays one gRPC call."""

import re
from collections.abc import Awaitable, Callable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.errors import InputError, suggestion
from turnhall.files.document import shown
from turnhall_services.web.visit import Visit, whole_number

SEAT_HEADER = "X-Seat-Token"
PAGE_SIZE = 50
MAX_PAGE_SIZE = 1000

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
    """An endpoint with a body takes POST, and any other GET."""
    takes_seat: bool = False
    media_type: str = "application/json"

    @property
    def method(self) -> str:
        return "POST" if self.body else "GET"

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
    writes: bool = False,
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
    query = {} if writes else {key: fields[key] for key in fields if key not in elsewhere}

    def handler(visit: Visit) -> object:
        request: Any = message_factory.GetMessageClass(request_type)()
        if writes:
            _read_body(visit, request)
        for field in query.values():
            _read_parameter(visit, field, request)
        for key, value in visit.path.items():
            setattr(request, key, value)
        if takes_seat:
            request.seat_token = visit.request.headers.get(SEAT_HEADER, request.seat_token)
        return call(visit, request) if call else attrgetter(rpc)(visit.hall)(request)

    body = request_type if writes else None
    return Endpoint(path, summary, handler, reply_type, query, body, takes_seat)


def page_size(visit: Visit) -> int:
    return visit.query.number("page_size", PAGE_SIZE, 1, MAX_PAGE_SIZE)


def _read_parameter(visit: Visit, field: FieldDescriptor, request: Message) -> None:
    name = field.name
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
    try:
        json_format.Parse(visit.body, request)
    except (json_format.ParseError, ValueError) as error:
        cause = str(error).encode(errors="replace").decode().partition("\n")[0][:300]
        raise InputError(f"the body is no {request.DESCRIPTOR.name}: {cause}") from None
