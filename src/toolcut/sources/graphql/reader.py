"""What the operations of one schema share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from graphql import GraphQLSchema

from toolcut.common.paths import Terms
from toolcut.model.operation import Body, Definitions, Operation, Output, Schema, Signature
from toolcut.model.protocol_details import Compose, GraphqlDetail
from toolcut.model.settings.protocols import GraphqlSettings
from toolcut.sources.graphql import kinds
from toolcut.sources.graphql.inputs import Input, object_schema
from toolcut.sources.graphql.selector import Selector


@dataclass(frozen=True)
class Reader:
    schema: GraphQLSchema
    definitions: Definitions
    selector: Selector
    settings: GraphqlSettings
    terms: Terms
    name: str
    server: str | None

    def operation(
        self, kind: str, name: str, inputs: Callable[[], Schema], value: Callable[[], Schema], **rest: Any
    ) -> Operation:
        return Operation(
            route=f"{kind} {name}",
            id=name,
            protocol="graphql",
            method=kind,
            path=name,
            read_only=kind == "query",
            definitions=self.definitions,
            read_signature=lambda: Signature(body=Body(inputs())),
            read_output=lambda: Output(media_type="application/json", schema=value()),
            server=self.server,
            **rest,
        )

    def detail(
        self, kind: str, compose: Compose, path: tuple[str, ...], value_type: Any, has_arguments: bool
    ) -> GraphqlDetail:
        is_one_object = bool(kinds.fields_of(value_type) or kinds.members_of(value_type, self.schema))
        errors = kinds.error_members(value_type, self.schema)
        others = [member.name for member in kinds.members_of(value_type, self.schema) if member not in errors]
        return GraphqlDetail(
            compose,
            path,
            error_types=frozenset(member.name for member in errors),
            only_type=others[0] if errors and len(others) == 1 else None,
            error_fields=kinds.error_fields(value_type) if kind == "mutation" else (),
            null_is_missing=kind == "query" and has_arguments and is_one_object and not kinds.is_list(value_type),
        )

    def with_page_size(self, variables: dict[str, Any], paging: Mapping[str, str]) -> dict[str, Any]:
        """Some servers refuse a connection without a page size, and the others may answer with every item.

        `paging` gives the variable behind each of a connection's `first`, `last` and `before`.
        """
        given = {argument for argument, variable in paging.items() if variables.get(variable) is not None}
        size = "last" if "last" in paging and ("before" in given or "first" not in paging) else "first"
        if size not in paging or given & {"first", "last"}:
            return variables
        return {**variables, paging[size]: self.settings.page_size}

    def variables_schema(self, kind: str, variables: Mapping[str, Input], paging: Mapping[str, str]) -> Schema:
        """Null clears a field in a mutation. In a query it would only override a default, so there it means omitted."""
        schema = object_schema(variables, nullable=kind == "mutation")
        if first := paging.get("first"):
            schema["properties"][first]["default"] = self.settings.page_size
            schema["required"] = [name for name in schema.get("required", ()) if name != first]
        return schema
