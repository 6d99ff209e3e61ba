"""GraphQL input types, enums and scalars as JSON Schema."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from graphql import (
    GraphQLArgument,
    GraphQLEnumType,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLScalarType,
    GraphQLSchema,
    get_named_type,
    is_input_type,
    value_from_ast_untyped,
)
from graphql.utilities import get_default_value_ast

from toolcut.common.casing import snake_case
from toolcut.model.operation import Schema
from toolcut.schema.resolve import REF_PREFIX

Input = GraphQLArgument | GraphQLInputField

_BUILT_IN: dict[str, Schema] = {
    "String": {"type": "string"},
    "ID": {"type": "string"},
    "Boolean": {"type": "boolean"},
    "Float": {"type": "number"},
    "Int": {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1},
}
# By how a custom scalar's snake_case name ends. A schema says nothing else about what one takes.
_CUSTOM: dict[str, Schema] = {
    r"json\w*|any|generic\w*|object|map": {},
    r"date_?time|timestamptz|instant": {"type": "string", "format": "date-time"},
    r"date": {"type": "string", "format": "date"},
    r"uuid|guid": {"type": "string", "format": "uuid"},
    r"ur[il]": {"type": "string", "format": "uri"},
    r"string|text|html|email|email_address|cursor|slug": {"type": "string"},
    r"big_?int|long|int64|decimal|numeric|timestamp|time|duration|id": {"type": ["string", "number"]},
    r"int|integer": {"type": "integer"},
    r"float": {"type": "number"},
}
_SAYS_TEXT = re.compile(r"\bstring\b|ISO[ -]?8601", re.IGNORECASE)
_SAYS_MORE = re.compile(r"\b(json|object|array|list|number|integer|boolean|or)\b", re.IGNORECASE)


class Inputs(Mapping[str, Schema]):
    """The `definitions` of one schema, by type name. Each is converted when it is first read."""

    def __init__(self, schema: GraphQLSchema, scalars: Mapping[str, Schema]) -> None:
        self._types = {name: kind for name, kind in schema.type_map.items() if is_input_type(kind)}
        self._converted = dict(scalars)

    def __getitem__(self, name: str) -> Schema:
        if name not in self._converted:
            kind: Any = self._types[name]
            self._converted[name] = {**self._convert(kind), **_described(kind.description)}
        return self._converted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def _convert(self, kind: Any) -> Schema:
        if isinstance(kind, GraphQLEnumType):
            return {"type": "string", "enum": list(kind.values)}
        if isinstance(kind, GraphQLScalarType):
            return _BUILT_IN.get(kind.name) or _custom_scalar(kind)
        if kind.is_one_of:
            return {**object_schema(kind.fields, nullable=False), "minProperties": 1, "maxProperties": 1}
        return object_schema(kind.fields, nullable=True)


def object_schema(inputs: Mapping[str, Input], *, nullable: bool) -> Schema:
    """`nullable` says whether null is a value to send, where GraphQL allows it, or only a way to leave one out."""
    properties, required = {}, []
    for name, each in inputs.items():
        schema = type_schema(
            each.type if nullable or isinstance(each.type, GraphQLNonNull) else GraphQLNonNull(each.type)
        )
        named = get_named_type(each.type)
        notes = (
            "Deprecated." if each.deprecation_reason else "",
            "Give exactly one key." if isinstance(named, GraphQLInputObjectType) and named.is_one_of else "",
            each.description or "",
        )
        schema.update(_described(" ".join(filter(None, notes))))
        if default := get_default_value_ast(each):
            schema["default"] = value_from_ast_untyped(default)
        elif isinstance(each.type, GraphQLNonNull):
            required.append(name)
        if name == "clientMutationId" and name not in required:
            schema["readOnly"] = True  # Relay's echo does nothing, and this keeps it from the model.
        properties[name] = schema
    needed = {"required": required} if required else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}


def type_schema(kind: Any, named: Schema | None = None) -> Schema:
    """A type with its list and non-null wrappers. `named` stands for the type inside them, if that is an object."""
    inner = kind.of_type if isinstance(kind, GraphQLNonNull) else kind
    if isinstance(inner, GraphQLList):
        schema: Schema = {"type": "array", "items": type_schema(inner.of_type, named)}
    else:
        schema = dict(named or _BUILT_IN.get(inner.name) or {"$ref": REF_PREFIX + inner.name})
    if inner is not kind:
        return schema
    return {**schema, "type": [schema["type"], "null"]} if "type" in schema else {"anyOf": [schema, {"type": "null"}]}


def _custom_scalar(kind: GraphQLScalarType) -> Schema:
    for ending, schema in _CUSTOM.items():
        if re.search(rf"(^|_)({ending})$", snake_case(kind.name)):
            return schema
    text = kind.description or ""
    return {"type": "string"} if _SAYS_TEXT.search(text) and not _SAYS_MORE.search(text) else {}


def _described(text: str | None) -> Schema:
    return {"description": text} if text else {}
