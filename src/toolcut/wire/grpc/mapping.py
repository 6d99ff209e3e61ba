"""Messages to and from JSON data, by the proto3 JSON mapping."""

import base64
from collections.abc import Iterable
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

_ANY = "google.protobuf.Any"


def from_json(data: Any, kind: Any) -> Any:
    """Raises json_format.ParseError."""
    try:
        return json_format.ParseDict(data, GetMessageClass(kind)(), descriptor_pool=kind.file.pool)
    except (TypeError, ValueError) as error:
        raise json_format.ParseError(str(error)) from None


def to_json(message: Any) -> Any:
    """With zeros and `false` written out, since a reader cannot know that a missing key stands for them."""
    options = {"always_print_fields_with_no_presence": True, "descriptor_pool": message.DESCRIPTOR.file.pool}
    try:
        return json_format.MessageToDict(message, **options)
    except (TypeError, DecodeError):
        _wrap_unknown(message)
        return json_format.MessageToDict(message, **options)


def _wrap_unknown(message: Any) -> None:
    """Turn each Any of a type that the description lacks into a Struct of its type and bytes."""
    pool = message.DESCRIPTOR.file.pool
    if message.DESCRIPTOR.full_name == _ANY:
        try:
            inner = GetMessageClass(pool.FindMessageTypeByName(message.TypeName())).FromString(message.value)
            _wrap_unknown(inner)
        except (KeyError, DecodeError):
            opaque = {"undescribedType": message.type_url, "base64": base64.b64encode(message.value).decode()}
            inner = from_json(opaque, pool.FindMessageTypeByName("google.protobuf.Struct"))
        message.Pack(inner)
        return
    for field, value in message.ListFields():
        for child in _messages_in(field, value):
            _wrap_unknown(child)


def _messages_in(field: Any, value: Any) -> Iterable[Any]:
    if not field.message_type:
        return ()
    if field.message_type.GetOptions().map_entry:
        return list(value.values()) if field.message_type.fields_by_name["value"].message_type else ()
    return list(value) if field.is_repeated else [value]
