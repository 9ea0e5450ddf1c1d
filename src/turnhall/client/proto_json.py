"""Writes messages as the API's JSON: proto3 JSON with snake_case keys and no field left out."""

from typing import Any

import msgspec
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message


def message_dict(message: Message) -> dict[str, Any]:
    return MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def json_bytes(value: object) -> bytes:
    """Takes a message, or plain values with messages anywhere inside."""
    return msgspec.json.encode(value, enc_hook=message_dict)
