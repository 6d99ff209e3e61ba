"""A GraphQL schema as Operations."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from graphql import GraphQLSchema, is_scalar_type

from toolcut.common.errors import SettingError, did_you_mean
from toolcut.model.operation import Api, Operation
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.documents import Document, read_document, shown_location
from toolcut.sources.graphql.free_query import free_query
from toolcut.sources.graphql.generated import generated_operations
from toolcut.sources.graphql.inputs import Inputs
from toolcut.sources.graphql.kinds import fields_of
from toolcut.sources.graphql.named import named_documents, named_operation, place_of
from toolcut.sources.graphql.reader import Reader
from toolcut.sources.graphql.schema import build_schema
from toolcut.sources.graphql.selector import Selector
from toolcut.sources.keywords import value_keywords
from toolcut.sources.recognition import GRAPHQL_SUFFIXES, files_under
from toolcut.wire.urls import is_url


def read_graphql(
    document: Any, location: str, settings: Settings, *, server: str | None = None, files: Sequence[str] = ()
) -> Api:
    """`document` is SDL text or `{"__schema": ...}`, and `files` are the local files that it came from."""
    name = shown_location(location) if location else "description"
    schema = build_schema(document, name)
    _check_settings(schema, settings)
    chosen = settings.graphql
    scalars = {scalar: value_keywords(raw) for scalar, raw in chosen.scalars.items()}
    selector = Selector(schema, chosen.skip_fields)
    reader = Reader(schema, Inputs(schema, scalars), selector, chosen, settings.terms, name, server)
    own_files = list(_operation_files(settings))
    problems: list[Problem] = []
    operations: list[Operation] = []
    if not own_files or chosen.keep_generated:
        operations += generated_operations(reader)
        problems += [_unsupported(each, f"{name}#Subscription.{each}") for each in fields_of(schema.subscription_type)]
    documents = named_documents(own_files, reader) if own_files else ()
    for node, own_document in documents:
        if node.operation.value == "subscription":
            problems.append(_unsupported(node.name.value if node.name else "", place_of(node)))
        else:
            operations.append(named_operation(node, own_document, reader))
    if chosen.query_tool:
        _check_query_roots(settings)
        operations.append(free_query(reader))
    return Api(
        title=f"GraphQL API at {name}" if server else f"{Path(name).stem} (GraphQL)",
        description=schema.description or "",
        protocol="graphql",
        location=location,
        operations=list({operation.route: operation for operation in operations}.values()),
        problems=problems,
        document=document,
        files=[*files, *(file.location for file in own_files if not is_url(file.location))],
    )


def _unsupported(name: str, place: str) -> Problem:
    return Problem("unsupported", place, f"subscription {name} is left out: subscriptions are not supported")


def _operation_files(settings: Settings) -> Iterator[Document]:
    for index, location in enumerate(settings.graphql_operations):
        found = files_under(location, GRAPHQL_SUFFIXES) if Path(location).is_dir() else [location]
        if not (found := [each for each in found if each != settings.source]):
            raise SettingError(("graphql_operations", index), "holds no .graphql file of operations")
        yield from (read_document(each, settings) for each in found)


def _check_settings(schema: GraphQLSchema, settings: Settings) -> None:
    chosen = settings.graphql
    scalars = [name for name, kind in schema.type_map.items() if is_scalar_type(kind)]
    for name in chosen.scalars.keys() - scalars:
        raise SettingError(("graphql", "scalars", name), f"no such scalar.{did_you_mean(name, scalars)}")
    roots = fields_of(schema.query_type)
    for index, name in enumerate(chosen.query_roots):
        if name not in roots:
            raise SettingError(("graphql", "query_roots", index), f"no query '{name}'.{did_you_mean(name, roots)}")
    for index, pattern in enumerate(chosen.skip_fields):
        known = (f"{name}.{field}" for name, kind in schema.type_map.items() for field in fields_of(kind))
        if not any(fnmatchcase(each, pattern) for each in known):
            raise SettingError(("graphql", "skip_fields", index), f"'{pattern}' matches no Type.field")


def _check_query_roots(settings: Settings) -> None:
    """The free query would otherwise be a way around what the rest of the file withholds."""
    if (settings.exclude or settings.left_out or settings.bound_context_keys) and not settings.graphql.query_roots:
        message = "it is not bound by `exclude`, `left_out` or `context`; name what it may read under `query_roots`"
        raise SettingError(("graphql", "query_tool"), message)
