"""The sections for sources other than OpenAPI."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from toolcut.model.result import Code
from toolcut.model.settings.base import Count, Section
from toolcut.model.settings.routes import RouteSettings


class GraphqlSettings(Section, frozen=True, kw_only=True):
    """`skip_fields` are globs on `Type.field`. `query_roots` and the `max_` keys bound the `graphql_query` tool."""

    page_size: Count = 20
    scalars: dict[str, dict[str, Any]] = field(default_factory=dict)
    skip_fields: list[str] = field(default_factory=list)
    keep_generated: bool = False
    query_tool: bool = False
    query_roots: list[str] = field(default_factory=list)
    max_depth: Count = 8
    max_fields: Count = 200
    max_nodes: Count = 5000


class JsonRpcSettings(Section, frozen=True, kw_only=True):
    """`params` is for methods that state no `paramStructure`. `errors` maps the API's error numbers to codes."""

    params: Literal["by-position", "by-name"] = "by-position"
    errors: dict[int, Code] = field(default_factory=dict)


class GrpcSettings(Section, frozen=True, kw_only=True):
    """A server stream is read until it ends, has given `stream_messages`, or has lasted `stream_seconds`."""

    stream_messages: Count = 100
    stream_seconds: Annotated[float, Meta(gt=0)] = 10


class ProtocolSettings(Section, frozen=True, kw_only=True):
    """The top-level keys that concern one protocol."""

    PATH_KEYS: ClassVar[tuple[str, ...]] = (
        *("source", "allow_refs", "overlays", "files"),
        *("graphql_operations", "proto_paths"),
    )
    """The top-level keys whose paths are relative to toolcut.yaml."""

    graphql: GraphqlSettings = GraphqlSettings()
    graphql_operations: list[str] = field(default_factory=list)
    jsonrpc: JsonRpcSettings = JsonRpcSettings()
    grpc: GrpcSettings = GrpcSettings()
    proto_paths: list[str] = field(default_factory=list)
    routes: dict[str, RouteSettings | str | None] = field(default_factory=dict)
