"""The `graphql_query` operation: a query that the model writes, checked and bounded before it is sent."""

from functools import partial
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    OperationDefinitionNode,
    OperationType,
    SelectionSetNode,
    Undefined,
    get_named_type,
    get_variable_values,
    parse,
    validate,
    value_from_ast_untyped,
)

from toolcut.conventions.paging import GRAPHQL_PAGE_SIZES
from toolcut.model.operation import Operation, Schema
from toolcut.model.protocol_details import GraphqlDetail
from toolcut.sources.graphql import kinds
from toolcut.sources.graphql.reader import Reader
from toolcut.wire.protocols import BadValue

NAME = "graphql_query"

_LONGEST_TEXT, _MOST_TOKENS, _MOST_FAULTS = 20_000, 3000, 5
_QUERY = ("body", "query")
_INPUTS: Schema = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "maxLength": _LONGEST_TEXT, "description": "One GraphQL query."},
        "variables": {"type": "object", "additionalProperties": {}, "description": "Values for its variables."},
    },
    "required": ["query"],
    "additionalProperties": False,
}


def free_query(reader: Reader) -> Operation:
    limits = reader.settings
    roots = f" It may start at: {', '.join(limits.query_roots)}." if limits.query_roots else ""
    return reader.operation(
        "query",
        NAME,
        lambda: _INPUTS,
        lambda: {"type": "object"},
        place=f"{reader.name}#{NAME}",
        description=f"Run a read-only GraphQL query of at most {limits.max_depth} levels and {limits.max_fields} "
        f'fields, when no other tool fits.{roots} To learn a type, query __type(name: "T") {{ fields {{ name }} }}.',
        extensions={"x-toolcut-name": NAME},
        detail=GraphqlDetail(partial(_checked, reader)),
    )


def _checked(reader: Reader, body: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    text, variables = body["query"], body.get("variables") or {}
    try:
        document = parse(text, max_tokens=_MOST_TOKENS)
        operations = [each for each in document.definitions if isinstance(each, OperationDefinitionNode)]
        if len(operations) != 1 or operations[0].operation != OperationType.QUERY:
            raise BadValue(_QUERY, "must hold exactly one query, and no mutation or subscription")
        declared = operations[0].variable_definitions or ()
        defaults = {v.variable.name.value: value_from_ast_untyped(v.default_value) for v in declared if v.default_value}
        # Measured first, because validating an oversized document is itself slow.
        _Meter(reader, document, {**defaults, **variables}).walk(reader.schema.query_type, operations[0].selection_set)
        faults = validate(reader.schema, document, max_errors=_MOST_FAULTS)
    except GraphQLError as error:
        faults = [error]
    except RecursionError:
        raise BadValue(_QUERY, "is nested too deeply") from None
    if faults:
        raise BadValue(_QUERY, f"is not valid: {_told(faults)}")
    coerced = get_variable_values(reader.schema, declared, variables, max_errors=_MOST_FAULTS)
    if isinstance(coerced, list):
        raise BadValue(("body", "variables"), f"do not fit the query: {_told(coerced)}")
    return text, variables


class _Meter:
    """Walks a query with its fragments expanded, and raises BadValue at the first limit that it passes."""

    def __init__(self, reader: Reader, document: DocumentNode, variables: dict[str, Any]) -> None:
        self._schema, self._limits = reader.schema, reader.settings
        self._fragments = {n.name.value: n for n in document.definitions if isinstance(n, FragmentDefinitionNode)}
        self._variables = variables
        self._fields = self._nodes = 0

    def walk(self, kind: Any, selection: SelectionSetNode, depth: int = 1, copies: int = 1) -> None:
        """`copies` is how many objects the page sizes above allow this selection to be made from."""
        limits = self._limits
        if depth > limits.max_depth:
            raise BadValue(_QUERY, f"is more than {limits.max_depth} levels deep")
        for node in selection.selections:
            self._fields += 1
            if self._fields > limits.max_fields:
                raise BadValue(_QUERY, f"selects more than {limits.max_fields} fields")
            if isinstance(node, FieldNode):
                self._field(kind, node, depth, copies)
                continue
            fragment: Any = self._fragments.get(node.name.value) if isinstance(node, FragmentSpreadNode) else node
            if fragment:
                condition = fragment.type_condition
                inner = self._schema.get_type(condition.name.value) if condition else kind
                self.walk(inner, fragment.selection_set, depth, copies)

    def _field(self, kind: Any, node: FieldNode, depth: int, copies: int) -> None:
        name, roots = node.name.value, self._limits.query_roots
        if roots and (depth == 1 or kind is self._schema.query_type) and name not in roots and name[:2] != "__":
            raise BadValue(_QUERY, f"may not select {name}; it may start at: {', '.join(roots)}")
        sizes = [
            value_from_ast_untyped(argument.value, self._variables)
            for argument in node.arguments or ()
            if argument.name.value in GRAPHQL_PAGE_SIZES
        ]
        if sizes := [size for size in sizes if size is not None and size is not Undefined]:
            if not all(isinstance(size, int | float) and size >= 0 for size in sizes):
                raise BadValue(_QUERY, f"must give {name} a page size that is a number and not negative")
            copies *= max(*map(int, sizes), 1)
            self._nodes += copies
            if self._nodes > self._limits.max_nodes:
                raise BadValue(_QUERY, f"asks for more than {self._limits.max_nodes:,} items; use smaller pages")
        if node.selection_set:
            field = kinds.fields_of(kind).get(name)
            self.walk(get_named_type(field.type) if field else None, node.selection_set, depth + 1, copies)


def _told(faults: list[GraphQLError]) -> str:
    return " ".join(fault.message[:300] for fault in faults[:_MOST_FAULTS]).rstrip(".")
