"""The JSON Schema of what a selection set gives."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLSchema,
    SelectionSetNode,
    get_named_type,
)

from toolcut.model.operation import Schema
from toolcut.model.protocol_details import LIST_MARK, without_alias
from toolcut.sources.graphql.inputs import type_schema
from toolcut.sources.graphql.kinds import fields_of

Selected = list[tuple[Any, FieldNode]]
"""The nodes that select one key, each with the type that it is selected on."""


class Outputs:
    def __init__(self, schema: GraphQLSchema, fragments: Mapping[str, FragmentDefinitionNode]) -> None:
        self._schema = schema
        self._fragments = fragments

    def value(self, kind: Any, selections: Sequence[tuple[Any, SelectionSetNode]]) -> Schema:
        """A value of type `kind`. The members of a union are seen as one object, whose keys are all optional."""
        if not selections:
            return type_schema(kind)
        properties = {key: self.of_key(selected) for key, selected in self.keys(selections).items()}
        return type_schema(kind, {"type": "object", "title": get_named_type(kind).name, "properties": properties})

    def of_key(self, selected: Selected) -> Schema:
        owner, node = selected[0]
        field = fields_of(owner).get(node.name.value)
        if field is None:
            return {"type": "string"} if node.name.value == "__typename" else {}
        schema = self.value(field.type, inside(selected))
        if node.alias and LIST_MARK in node.alias.value:
            own = schema["properties"]
            schema = own.get("nodes") or {"type": "array", "items": own["edges"]["items"]["properties"]["node"]}
        return {**schema, "description": field.description} if field.description else schema

    def keys(self, selections: Sequence[tuple[Any, SelectionSetNode]]) -> dict[str, Selected]:
        found: dict[str, Selected] = {}
        for kind, selection in selections:
            for owner, node in self._nodes(get_named_type(kind), selection):
                found.setdefault(without_alias((node.alias or node.name).value), []).append((owner, node))
        return found

    def _nodes(self, kind: Any, selection: SelectionSetNode) -> Iterator[tuple[Any, FieldNode]]:
        for node in selection.selections:
            if isinstance(node, FieldNode):
                yield kind, node
                continue
            fragment: Any = self._fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            condition = fragment.type_condition
            yield from self._nodes(
                self._schema.get_type(condition.name.value) if condition else kind, fragment.selection_set
            )


def inside(selected: Selected) -> list[tuple[Any, SelectionSetNode]]:
    """The selection sets under one key, each with its type."""
    return [
        (fields_of(owner)[node.name.value].type, node.selection_set)
        for owner, node in selected
        if node.selection_set and node.name.value in fields_of(owner)
    ]
