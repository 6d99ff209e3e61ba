"""The fields of an object that a mutation takes back. A selection without them would erase them when it is sent."""

from collections import defaultdict
from typing import Any

from graphql import GraphQLInputObjectType, GraphQLSchema, get_named_type

from toolcut.common.casing import singular, snake_case


class WrittenFields:
    """An index of the input objects that a schema's mutations can be given."""

    def __init__(self, schema: GraphQLSchema) -> None:
        self._schema = schema
        self._by_name: dict[str, set[str]] = defaultdict(set)
        pending = [field.args for field in schema.mutation_type.fields.values()] if schema.mutation_type else []
        entered: set[str] = set()
        for inputs in pending:
            for name, each in inputs.items():
                kind = get_named_type(each.type)
                if isinstance(kind, GraphQLInputObjectType):
                    self._by_name[singular(snake_case(name))].update(kind.fields)
                    if kind.name not in entered:
                        entered.add(kind.name)
                        pending.append(kind.fields)

    def of(self, field_name: str, kind: Any) -> set[str]:
        """The fields that are taken under the same name, or by an input that is named after the type."""
        own_input = self._schema.get_type(f"{get_named_type(kind).name}Input")
        own = own_input.fields if isinstance(own_input, GraphQLInputObjectType) else {}
        return {*own, *self._by_name.get(singular(snake_case(field_name)), ())}
