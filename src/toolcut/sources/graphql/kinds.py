"""The conventions by which a schema marks connections, entities, namespaces and errors."""

import re
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLInterfaceType,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLUnionType,
    get_named_type,
    get_nullable_type,
    is_list_type,
    is_required_argument,
)

from toolcut.conventions.ids import GRAPHQL_IDS

_ERROR_NAME = re.compile(r"(Error|Errors|Exception)$")
_FAILURE_NAME = re.compile(
    r"(Failure|Failed|Problem|Conflict|NotFound|Denied|Forbidden|Unauthorized|Unauthenticated)$|Invalid(?![a-z])"
)
_ERROR_FIELD = re.compile(r"errors?|\w*[uU]ser_?[eE]rrors")
_NAMESPACE_NAME = re.compile(r"(Quer(y|ies)|Mutations?|Namespace|Ops|Operations|Actions|Api|API|Root)$|^Viewer$")
_PLAINLY_NAMESPACE = re.compile(r"(Queries|Mutations|Namespace|Ops)$")
_PAYLOAD_NAME = re.compile(r"(Payload|Result|Response|Output)$")


def fields_of(kind: Any) -> dict[str, GraphQLField]:
    named = get_named_type(kind)
    return named.fields if isinstance(named, GraphQLObjectType | GraphQLInterfaceType) else {}


def members_of(kind: Any, schema: GraphQLSchema) -> list[GraphQLObjectType]:
    """The object types that a union or an interface stands for. Other types have none."""
    named = get_named_type(kind)
    return list(schema.get_possible_types(named)) if isinstance(named, GraphQLUnionType | GraphQLInterfaceType) else []


def is_list(kind: Any) -> bool:
    return is_list_type(get_nullable_type(kind))


def has_id(kind: Any) -> bool:
    return not GRAPHQL_IDS.isdisjoint(fields_of(kind))


def is_connection(kind: Any) -> bool:
    fields = fields_of(kind)
    has_items = "nodes" in fields or ("edges" in fields and "node" in fields_of(fields["edges"].type))
    return has_items and "pageInfo" in fields and not is_list(kind)


def needs_arguments(field: GraphQLField) -> bool:
    return any(map(is_required_argument, field.args.values()))


def is_root(kind: Any, schema: GraphQLSchema) -> bool:
    return get_named_type(kind) in (schema.query_type, schema.mutation_type)


def is_namespace(field: GraphQLField, operation: str, schema: GraphQLSchema) -> bool:
    """Whether a field only groups other queries or mutations, as `admin` does in `admin { deleteUser(id: 1) }`."""
    kind = get_nullable_type(field.type)
    if not isinstance(kind, GraphQLObjectType) or is_root(kind, schema) or is_connection(kind) or not kind.fields:
        return False
    callable_share = sum(bool(each.args) for each in kind.fields.values()) / len(kind.fields)
    if _PLAINLY_NAMESPACE.search(kind.name) and not has_id(kind):
        return True
    if _NAMESPACE_NAME.search(kind.name) and callable_share:
        return not has_id(kind) or callable_share >= 0.5
    if field.args or has_id(kind) or _PAYLOAD_NAME.search(kind.name):
        return False
    return callable_share > 0 if operation == "mutation" else callable_share >= 0.5


def error_members(kind: Any, schema: GraphQLSchema) -> list[GraphQLObjectType]:
    """The members of a result union that report a failure. In a list or with an id, an error is data like any other."""
    members = [] if is_list(kind) or has_id(kind) else members_of(kind, schema)
    errors = list(filter(_is_error, members))
    return errors if len(errors) < len(members) else []


def error_fields(kind: GraphQLNamedType) -> tuple[str, ...]:
    """The fields in which a mutation's payload lists its failures."""
    return () if has_id(kind) else tuple(filter(_ERROR_FIELD.fullmatch, fields_of(kind)))


def _is_error(member: GraphQLObjectType) -> bool:
    names = [member.name, *(interface.name for interface in member.interfaces)]
    if "Node" in names:
        return False
    explains = not {"message", "errors", "reason"}.isdisjoint(member.fields)
    return any(_ERROR_NAME.search(name) or (explains and _FAILURE_NAME.search(name)) for name in names)
