"""Describes the endpoints in OpenAPI 3.1, with schemas made from the messages' descriptors."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from turnhall import __version__
from turnhall_services.web.api.endpoint import (
    INTEGER,
    SEAT_HEADER,
    TEXT,
    Endpoint,
    Schema,
    array_of,
    object_of,
    path_names,
)
from turnhall_services.web.visit import API_PATH

_SCALARS: dict[int, Schema] = {
    FieldDescriptor.CPPTYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.CPPTYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.CPPTYPE_UINT32: {"type": "integer", "minimum": 0},
    FieldDescriptor.CPPTYPE_FLOAT: {"type": "number"},
    FieldDescriptor.CPPTYPE_DOUBLE: {"type": "number"},
}
_FAILURE = object_of(error=object_of(status=INTEGER, reason=TEXT, message=TEXT))


class _Schemas:
    """Collects the messages that it is asked to refer to."""

    def __init__(self) -> None:
        self.named: dict[str, Schema] = {"Failure": _FAILURE}

    def of(self, shape: Any) -> Any:
        if isinstance(shape, Descriptor):
            return self._message(shape)
        if isinstance(shape, FieldDescriptor):
            return self._field(shape)
        if isinstance(shape, dict):
            return {key: self.of(value) for key, value in shape.items()}
        return shape

    def _message(self, message: Descriptor) -> Schema:
        if message.full_name == "google.protobuf.Timestamp":
            return {"type": "string", "format": "date-time"}
        name = message.full_name.removeprefix("turnhall.v1.")
        if name not in self.named:
            schema = self.named[name] = {"type": "object"}
            schema["properties"] = {field.name: self._field(field) for field in message.fields}
        return _reference(name)

    def _field(self, field: FieldDescriptor) -> Schema:
        if field.message_type and field.message_type.GetOptions().map_entry:
            value = self._field(field.message_type.fields_by_name["value"])
            return {"type": "object", "additionalProperties": value}
        if field.message_type:
            one = self._message(field.message_type)
        elif field.enum_type:
            one = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
        else:
            one = _SCALARS.get(field.cpp_type, TEXT)
        return array_of(one) if field.is_repeated else one


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _operation(endpoint: Endpoint, schemas: _Schemas) -> Schema:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": TEXT}
        for name in path_names(endpoint.path)
    ]
    parameters += [
        {"name": name, "in": "query", "schema": schemas.of(shape)}
        for name, shape in endpoint.query.items()
    ]
    if endpoint.takes_seat:
        parameters.append({"name": SEAT_HEADER, "in": "header", "schema": TEXT})
    operation = {
        "summary": endpoint.summary,
        "parameters": parameters,
        "responses": {
            "200": {
                "description": "Done.",
                "content": {endpoint.media_type: {"schema": schemas.of(endpoint.reply)}},
            },
            "default": {
                "description": "Refused, or failed.",
                "content": {"application/json": {"schema": _reference("Failure")}},
            },
        },
    }
    if endpoint.body:
        content = {"application/json": {"schema": schemas.of(endpoint.body)}}
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def describe(endpoints: Iterable[Endpoint]) -> Schema:
    schemas = _Schemas()
    paths: dict[str, Schema] = {}
    for endpoint in endpoints:
        operations = paths.setdefault(endpoint.path.replace(":path}", "}"), {})
        operations[endpoint.method.lower()] = _operation(endpoint, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Turnhall", "version": __version__},
        "servers": [{"url": API_PATH}],
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas.named,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
