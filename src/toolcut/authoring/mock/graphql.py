"""The mock of a GraphQL API. graphql-core validates and executes each document, on made-up objects."""

from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import graphql as gql

from toolcut.authoring.mock.messages import Data, Exchange, Incoming
from toolcut.authoring.sample import Sampler
from toolcut.common import jsontext
from toolcut.model.operation import Api
from toolcut.model.protocol_details import GraphqlDetail
from toolcut.model.settings import Settings
from toolcut.sources.graphql import build_schema
from toolcut.sources.graphql.inputs import type_schema

Info = gql.GraphQLResolveInfo[Any]
_USUAL_SIZE, _INNER_ITEMS, _DEEPEST_PAGED, _MOST_TOKENS, _MOST_FIELDS = 20, 2, 3, 50_000, 200_000
_CURSOR_PREFIX = "mock-item-"


class _Object(NamedTuple):
    """A made-up object. `given` are fields whose values are settled, and `echo` what the request said about it."""

    seed: str
    given: dict[str, Any]
    echo: dict[str, Any]


class GraphqlResponder:
    def __init__(self, api: Api, settings: Settings, data: Data) -> None:
        self._schema = build_schema(api.document, api.title)
        self._data = data
        self._operations = {operation.route: operation for operation in api.operations}
        self._sampler = Sampler(api.operations[0].definitions if api.operations else {}, "reply")
        self._fields_left = 0
        self._detail: GraphqlDetail | None = None

    def __call__(self, request: Incoming) -> Exchange:
        try:
            text, variables, name = _read(request)
            document = gql.parse(text, max_tokens=_MOST_TOKENS)
        except (ValueError, RecursionError, gql.GraphQLError) as error:
            return _refusal(None, [getattr(error, "message", None) or f"The request is not GraphQL: {error}"])
        node = gql.get_operation_ast(document, name)
        route = request.meant
        if route not in self._operations:
            route = self._route(node) if node else None
        if node and node.operation.value != "query" and request.method != "POST":
            return _refusal(route, ["A mutation must be sent with POST."])
        if errors := gql.validate(self._schema, document):
            return _refusal(route, [error.message for error in errors])
        self._fields_left = _MOST_FIELDS
        self._detail = self._operations[route].detail if route in self._operations else None
        result = gql.execute_sync(
            self._schema,
            document,
            _Object(str(self._data.seed), {}, {}),
            variable_values=variables,
            operation_name=name,
            field_resolver=self._resolve,
            type_resolver=self._concrete_type,
        )
        if result.data is None and result.errors and not result.errors[0].path:
            return _refusal(route, [error.message for error in result.errors])
        return Exchange(route, 200, result.formatted)

    def _route(self, node: gql.OperationDefinitionNode) -> str:
        """The operation of this name, or else the one at the end of the document's first fields."""
        names, selection = [], node.selection_set
        while selection and isinstance(first := selection.selections[0], gql.FieldNode):
            names.append(first.name.value)
            selection = first.selection_set  # type: ignore[assignment]
        options = [node.name.value] if node.name else []
        options += [".".join(names[:count]) for count in range(len(names), 0, -1)]
        routes = [f"{node.operation.value} {option}" for option in options] or [node.operation.value]
        return next((route for route in routes if route in self._operations), routes[-1])

    def _resolve(self, parent: _Object, info: Info, **arguments: Any) -> Any:
        self._fields_left -= 1
        if self._fields_left < 0:
            raise gql.GraphQLError(f"The mock answers at most {_MOST_FIELDS:,} fields at a time.")
        name, kind = info.field_name, info.return_type
        if name in parent.given:
            return parent.given[name]
        plain: Any = gql.get_nullable_type(kind)
        if self._detail and name in self._detail.error_fields:
            return [] if isinstance(plain, gql.GraphQLList) else None
        settled = {"success": True, **parent.echo}.get(name)
        is_settled = settled is not None and gql.is_leaf_type(plain)
        if is_settled and self._sampler.fits_scalar(self._leaf_schema(plain), settled):
            return settled
        return self._make_up(parent, info, arguments)

    def _make_up(self, parent: _Object, info: Info, arguments: dict[str, Any]) -> Any:
        name, depth = info.field_name, len(info.path.as_list())
        plain: Any = gql.get_nullable_type(info.return_type)
        is_payload = info.operation.operation.value == "mutation" and depth == 2
        echo = parent.echo if is_payload else _flatten(arguments)
        own = _Object(f"{parent.seed}/{name}/{arguments.get('id', '')}", {}, echo)
        fields = getattr(plain, "fields", {})
        if "pageInfo" in fields and fields.keys() & {"edges", "nodes"}:
            return self._connection(own, arguments, self._data.items if depth <= _DEEPEST_PAGED else _INNER_ITEMS)
        if isinstance(plain, gql.GraphQLList) and "limit" in info.parent_type.fields[name].args and depth == 1:
            start = max(arguments.get("offset") or arguments.get("skip") or 0, 0)
            indexes = range(start, min(start + (arguments.get("limit") or _USUAL_SIZE), self._data.items))
            return [self._value(plain.of_type, name, _Object(f"{own.seed}/{index}", {}, {})) for index in indexes]
        return self._value(plain, name, own)

    def _value(self, kind: Any, name: str, own: _Object) -> Any:
        kind = gql.get_nullable_type(kind)
        if isinstance(kind, gql.GraphQLList):
            return [self._value(kind.of_type, name, _Object(f"{own.seed}/{n}", {}, {})) for n in range(_INNER_ITEMS)]
        return self._sampler.value(self._leaf_schema(kind), name, seed=own.seed) if gql.is_leaf_type(kind) else own

    def _leaf_schema(self, kind: Any) -> dict[str, Any]:
        return self._sampler.definitions.get(kind.name) or type_schema(gql.GraphQLNonNull(kind))

    def _connection(self, own: _Object, arguments: dict[str, Any], total: int) -> _Object:
        after, before = (_position(arguments.get(key)) for key in ("after", "before"))
        start, end = 0 if after is None else after + 1, total if before is None else min(before, total)
        if arguments.get("last") and not arguments.get("first"):
            start = max(start, end - arguments["last"])
        end = min(end, start + (arguments.get("first") or arguments.get("last") or _USUAL_SIZE))
        nodes = [_Object(f"{own.seed}/{index}", {}, {}) for index in range(start, end)]
        cursors = [f"{_CURSOR_PREFIX}{index}" for index in range(start, end)]
        edges = [_Object(n.seed, {"node": n, "cursor": cursor}, {}) for n, cursor in zip(nodes, cursors, strict=True)]
        page: dict[str, Any] = {"hasNextPage": end < total, "hasPreviousPage": start > 0}
        page |= {"startCursor": cursors[0] if cursors else None, "endCursor": cursors[-1] if cursors else None}
        given = {"nodes": nodes, "edges": edges, "pageInfo": _Object(own.seed, page, {}), "totalCount": total}
        return _Object(own.seed, given, {})

    def _concrete_type(self, own: _Object, info: Info, kind: Any) -> str:
        """A member that is no error, and if possible one that the document asks about."""
        members = self._schema.get_possible_types(kind)
        selections = [each for node in info.field_nodes if node.selection_set for each in node.selection_set.selections]
        asked = {each.type_condition.name.value for each in selections if getattr(each, "type_condition", None)}  # type: ignore[attr-defined]

        failures = self._detail.error_types if self._detail else frozenset()
        return min(members, key=lambda member: (member.name in failures, member.name not in asked)).name


def _read(request: Incoming) -> tuple[str, dict[str, Any] | None, str | None]:
    """The document, its variables and the operation's name. Raises ValueError."""
    fields: Any = jsontext.decode(request.body) if request.method == "POST" else dict(parse_qsl(request.query))
    if not isinstance(fields, dict) or not isinstance(fields.get("query"), str):
        raise ValueError("it has no `query`")
    variables, name = fields.get("variables") or None, fields.get("operationName")
    variables = jsontext.decode(variables) if isinstance(variables, str) else variables
    if not isinstance(variables, dict | None):
        raise ValueError("`variables` is not an object")
    return fields["query"], variables, name if isinstance(name, str) else None


def _position(cursor: Any) -> int | None:
    number = str(cursor).removeprefix(_CURSOR_PREFIX)
    return int(number) if number != cursor and number.isdecimal() else None


def _refusal(route: str | None, violations: list[str]) -> Exchange:
    errors = [{"message": each, "extensions": {"code": "GRAPHQL_VALIDATION_FAILED"}} for each in violations]
    return Exchange(route, 400, {"errors": errors}, violations=tuple(violations))


def _flatten(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments, and the keys of those that are input objects."""
    flat = dict(arguments)
    for value in arguments.values():
        if isinstance(value, dict):
            flat |= value
    return flat
