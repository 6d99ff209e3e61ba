"""A GraphQL schema as Operations."""

from toolcut.sources.graphql.api import read_graphql
from toolcut.sources.graphql.schema import build_schema

__all__ = ["build_schema", "read_graphql"]
