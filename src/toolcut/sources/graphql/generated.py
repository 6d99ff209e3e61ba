"""An operation for each query and mutation field of a schema."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from graphql import (
    GraphQLArgument,
    GraphQLField,
    get_named_type,
    is_leaf_type,
    parse,
)
from graphql.utilities import get_default_value_ast

from toolcut.model.operation import Operation, Schema
from toolcut.sources.graphql import kinds
from toolcut.sources.graphql.narrowing import Narrower
from toolcut.sources.graphql.outputs import Outputs
from toolcut.sources.graphql.reader import Reader

Chain = tuple[tuple[str, GraphQLField], ...]
"""The fields from the root to an operation's own: any namespaces, then the field itself."""

_DEEPEST_NAMESPACE = 3


def generated_operations(reader: Reader) -> Iterator[Operation]:
    for kind, root in (("query", reader.schema.query_type), ("mutation", reader.schema.mutation_type)):
        for chain in _chains(reader, kind, root, ()):
            yield _Generated(reader, kind, chain).operation()


def _chains(reader: Reader, kind: str, holder: Any, above: Chain) -> Iterator[Chain]:
    for name, field in kinds.fields_of(holder).items():
        chain = (*above, (name, field))
        is_repeat = any(get_named_type(field.type) is get_named_type(each.type) for _, each in above)
        if len(above) < _DEEPEST_NAMESPACE and not is_repeat and kinds.is_namespace(field, kind, reader.schema):
            yield from _chains(reader, kind, field.type, chain)
        else:
            yield chain


class _Generated:
    def __init__(self, reader: Reader, kind: str, chain: Chain, paths: Sequence[str] = ()) -> None:
        self._reader = reader
        self._kind = kind
        self._chain = chain
        self._paths = paths
        self._name, self._field = chain[-1]

    def operation(self) -> Operation:
        reader, path = self._reader, tuple(name for name, _ in self._chain)
        return reader.operation(
            self._kind,
            ".".join(path),
            lambda: reader.variables_schema(self._kind, self._arguments, self._paging),
            self._value,
            place=f"{reader.name}#{self._kind.capitalize()}.{'.'.join(path)}",
            description=self._field.description or "",
            tags=path[:-1][:1],
            deprecated=any(field.deprecation_reason is not None for _, field in self._chain),
            narrow=self._narrow,
            detail=reader.detail(self._kind, self._compose, path, self._field.type, bool(self._field.args)),
        )

    def _narrow(self, paths: Sequence[str]) -> Operation:
        narrowed = _Generated(self._reader, self._kind, self._chain, paths)
        _ = narrowed._selection  # A wrong path should stop loading, not a call.
        return narrowed.operation()

    @cached_property
    def _variables(self) -> dict[str, tuple[int, str]]:
        """Each variable's field, by its place in the chain, and argument. A namespace's loses a clash of names."""
        variables: dict[str, tuple[int, str]] = {}
        for index, (name, field) in reversed(list(enumerate(self._chain))):
            for argument in field.args:
                variable = argument
                while variable in variables:
                    variable = f"{name}_{variable}"
                variables[variable] = index, argument
        return dict(sorted(variables.items(), key=lambda entry: entry[1][0]))

    @cached_property
    def _arguments(self) -> dict[str, GraphQLArgument]:
        return {name: self._chain[index][1].args[argument] for name, (index, argument) in self._variables.items()}

    @cached_property
    def _paging(self) -> dict[str, str]:
        arguments = self._field.args if self._kind == "query" and kinds.is_connection(self._field.type) else {}
        if any(get_default_value_ast(arguments[name]) for name in ("first", "last") if name in arguments):
            return {}
        return {name: name for name in ("first", "last", "before") if name in arguments}

    @cached_property
    def _selection(self) -> str:
        if is_leaf_type(get_named_type(self._field.type)):
            return ""
        is_mutation = self._kind == "mutation"
        if self._paths:
            return Narrower(self._reader).for_value(self._field, self._paths, is_mutation).text()
        return self._reader.selector.for_value(self._name, self._field, is_mutation).text()

    def _compose(self, body: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """Only the given arguments are written, since some servers take an unset variable for null."""
        variables = self._reader.with_page_size(body, self._paging)
        given = [name for name in self._variables if name in variables]
        text = self._selection
        for index, (name, _) in reversed(list(enumerate(self._chain))):
            own = [f"{self._variables[each][1]}: ${each}" for each in given if self._variables[each][0] == index]
            text = f"{{ {f'{name}{_listed(own)} {text}'.strip()} }}"
        declared = [f"${name}: {self._arguments[name].type}" for name in given]
        return f"{self._kind}{_listed(declared)} {text}", variables

    def _value(self) -> Schema:
        definition: Any = parse(self._selection, no_location=True).definitions[0] if self._selection else None
        selections = [(self._field.type, definition.selection_set)] if definition else []
        return Outputs(self._reader.schema, {}).value(self._field.type, selections)


def _listed(items: list[str]) -> str:
    return f"({', '.join(items)})" if items else ""
