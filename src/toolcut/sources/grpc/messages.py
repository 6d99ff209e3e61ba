"""Protobuf messages as JSON Schema, by the proto3 JSON mapping."""

from collections.abc import Iterator, Mapping
from typing import Any

from google.api.field_behavior_pb2 import OUTPUT_ONLY, REQUIRED, field_behavior
from google.protobuf.descriptor import FieldDescriptor as Field

from toolcut.common.casing import snake_case
from toolcut.model.operation import Schema
from toolcut.schema.resolve import REF_PREFIX
from toolcut.sources.grpc.pool import Comments

_REPLY = ".reply"
_INT32: Schema = {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1}
_UINT32: Schema = {"type": "integer", "minimum": 0, "maximum": 2**32 - 1}
# Text comes first, because a host written in JavaScript rounds a number above 2**53.
_INT64: Schema = {"type": ["string", "integer"], "pattern": r"^-?\d+$"}
_UINT64: Schema = {"type": ["string", "integer"], "pattern": r"^\d+$"}
# Padding is demanded, or most plain text would pass for base64 and be stored as other bytes.
_BYTES: Schema = {
    "type": "string",
    "format": "byte",
    "contentEncoding": "base64",
    "pattern": r"^(?:[A-Za-z0-9+/_-]{4})*(?:[A-Za-z0-9+/_-]{2}==|[A-Za-z0-9+/_-]{3}=)?$",
}
_SCALARS: dict[int, Schema] = {
    **dict.fromkeys((Field.TYPE_INT32, Field.TYPE_SINT32, Field.TYPE_SFIXED32), _INT32),
    **dict.fromkeys((Field.TYPE_UINT32, Field.TYPE_FIXED32), _UINT32),
    **dict.fromkeys((Field.TYPE_INT64, Field.TYPE_SINT64, Field.TYPE_SFIXED64), _INT64),
    **dict.fromkeys((Field.TYPE_UINT64, Field.TYPE_FIXED64), _UINT64),
    **{kind: {"type": "number"} for kind in (Field.TYPE_FLOAT, Field.TYPE_DOUBLE)},
    Field.TYPE_BOOL: {"type": "boolean"},
    Field.TYPE_STRING: {"type": "string"},
    Field.TYPE_BYTES: _BYTES,
}
_TYPE_URL: Schema = {"type": "string", "examples": ["type.googleapis.com/google.protobuf.Empty"]}
_WELL_KNOWN: dict[str, Schema] = {
    "Timestamp": {"type": "string", "format": "date-time"},
    "Duration": {"type": "string", "pattern": r"^-?\d+(\.\d{1,9})?s$", "examples": ["1.5s"]},
    "FieldMask": {"type": "string"},
    "Struct": {"type": "object", "additionalProperties": {}},
    "Value": {},
    "ListValue": {"type": "array", "items": {}},
    "NullValue": {"type": "null"},
    "Any": {"type": "object", "properties": {"@type": _TYPE_URL}, "additionalProperties": {}},
}
_FORMS = {
    "Duration": 'Seconds, such as "1.5s".',
    "FieldMask": "Comma-separated camelCase field paths.",
    "BytesValue": "Base64.",
    "Any": 'A message, with "@type": "type.googleapis.com/" and its full name.',
}


class Messages(Mapping[str, Schema]):
    """The `definitions` of one API, by full name. A message has a second form for replies, which demands less."""

    def __init__(self, comments: Comments) -> None:
        self._comments = comments
        self._targets: dict[str, tuple[Any, bool]] = {}
        self._converted: dict[str, Schema] = {}

    def __getitem__(self, key: str) -> Schema:
        if key not in self._converted:
            kind, is_reply = self._targets[key]
            is_enum = hasattr(kind, "values")
            schema = (
                {"type": "string", "enum": [v.name for v in kind.values]} if is_enum else self._object(kind, is_reply)
            )
            about = self._comments.of(kind.full_name, kind.file.name)[0]
            self._converted[key] = {**schema, "description": about} if about else schema
        return self._converted[key]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._targets))

    def __len__(self) -> int:
        return len(self._targets)

    def request(self, message: Any) -> Schema:
        """A method's input, whose fields become arguments."""
        inline = self._inline(message, False)
        return self._object(message, False, is_top=True) if inline is None else inline

    def named(self, kind: Any, is_reply: bool) -> Schema:
        """A message or an enum."""
        if (inline := self._inline(kind, is_reply)) is not None:
            return inline
        key = kind.full_name + _REPLY if is_reply else kind.full_name
        self._targets[key] = kind, is_reply
        return {"$ref": REF_PREFIX + key}

    def _inline(self, kind: Any, is_reply: bool) -> Schema | None:
        if kind.file.name == "google/protobuf/wrappers.proto":
            return self._single(kind.fields[0], is_reply)
        return _WELL_KNOWN.get(_well_known_name(kind))

    def _object(self, message: Any, is_reply: bool, is_top: bool = False) -> Schema:
        properties = {field.json_name: self._field(field, is_reply, is_top) for field in message.fields}
        schema: Schema = {"type": "object", "properties": properties}
        if exclusions := _exclusions(message):
            schema["dependentSchemas"] = exclusions
        if is_reply:
            return schema
        if required := [field.json_name for field in message.fields if _is_required(field)]:
            schema["required"] = required
        return {**schema, "additionalProperties": False}

    def _field(self, field: Any, is_reply: bool, is_top: bool) -> Schema:
        if field.message_type and field.message_type.GetOptions().map_entry:
            value = field.message_type.fields_by_name["value"]
            schema: Schema = {"type": "object", "additionalProperties": self._single(value, is_reply)}
        else:
            value, schema = field, self._single(field, is_reply)
            schema = {"type": "array", "items": schema} if field.is_repeated else dict(schema)
        notes = [] if is_reply else [_form_of(value), _rivals_of(field, is_top)]
        notes += ["Deprecated."] if field.GetOptions().deprecated else []
        if about := " ".join(filter(None, (*notes, self._comments.of(field.full_name, field.file.name)[0]))):
            schema["description"] = about
        if not is_reply and OUTPUT_ONLY in _behaviors(field):
            schema["readOnly"] = True
        return schema

    def _single(self, field: Any, is_reply: bool) -> Schema:
        if kind := field.message_type or field.enum_type:
            return self.named(kind, is_reply)
        schema = _SCALARS[field.type]
        return {**schema, "type": "string", "format": "int64"} if is_reply and schema in (_INT64, _UINT64) else schema


def _well_known_name(kind: Any) -> str:
    return str(kind.name) if kind and kind.file.package == "google.protobuf" else ""


def _form_of(field: Any) -> str:
    return "Base64." if field.type == Field.TYPE_BYTES else _FORMS.get(_well_known_name(field.message_type), "")


def _exclusions(message: Any) -> dict[str, Schema]:
    """Each field of a oneof forbids those after it."""
    return {
        field.json_name: {"properties": {later.json_name: {"not": {}} for later in oneof.fields[index + 1 :]}}
        for oneof in message.oneofs
        for index, field in enumerate(oneof.fields[:-1])
    }


def _rivals_of(field: Any, is_top: bool) -> str:
    others = [each for each in field.containing_oneof.fields if each is not field] if field.containing_oneof else []
    names = [snake_case(each.json_name) if is_top else each.json_name for each in others]
    return f"Not with {', '.join(names[:3])}{' or the like' if names[3:] else ''}." if names else ""


def _behaviors(field: Any) -> Any:
    return field.GetOptions().Extensions[field_behavior]


def _is_required(field: Any) -> bool:
    has_rivals = field.containing_oneof and len(field.containing_oneof.fields) > 1
    return bool(field.is_required or (REQUIRED in _behaviors(field) and not has_rivals))
