"""A GraphQL schema from SDL or an introspection result."""

from typing import Any

from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    ObjectTypeDefinitionNode,
    ObjectTypeExtensionNode,
    build_ast_schema,
    build_client_schema,
    parse,
)

from toolcut.common.errors import ToolcutError


def build_schema(document: Any, name: str = "description") -> GraphQLSchema:
    """From an Api's `document`: SDL text, or `{"__schema": ...}`. Raises ToolcutError.

    The schema is not validated, because published ones repeat fields and use directives that they do not declare.
    """
    try:
        if isinstance(document, str):
            schema = build_ast_schema(_with_bases(parse(document, no_location=True)), assume_valid=True)
        else:
            schema = build_client_schema(document, assume_valid=True)
    except GraphQLError as error:
        raise located(error, name) from None
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ToolcutError(f"{name}: not a usable GraphQL schema: {error}") from None
    if schema.query_type is None and schema.mutation_type is None:
        hint = "a file of operations goes under `graphql_operations`, with the schema as `source`"
        raise ToolcutError(f"{name}: the schema has no Query or Mutation type; {hint}")
    return schema


def located(error: GraphQLError, name: str) -> ToolcutError:
    place = f"{name}:{error.locations[0].line}:{error.locations[0].column}" if error.locations else name
    return ToolcutError(f"{place}: not valid GraphQL: {error.message}")


def _with_bases(document: DocumentNode) -> DocumentNode:
    """A subgraph or a module writes `extend type Query` and leaves the type itself to another file."""
    defined = {node.name.value for node in document.definitions if isinstance(node, ObjectTypeDefinitionNode)}
    extended = {node.name.value for node in document.definitions if isinstance(node, ObjectTypeExtensionNode)}
    bases = [parse(f"type {name}").definitions[0] for name in sorted(extended - defined)]
    return DocumentNode(definitions=(*bases, *document.definitions))
