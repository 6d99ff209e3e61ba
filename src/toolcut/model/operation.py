"""What an API offers, in any protocol."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from toolcut.model.problem import Problem

Schema = dict[str, Any]
"""JSON Schema 2020-12. A `$ref` is always `#/$defs/KEY`, with KEY in the API's `definitions`."""

Definitions = Mapping[str, Schema]

Values = dict[str, Any]
"""An operation's inputs by location and wire name: `{"path": {"id": 7}, "query": {...}, "body": ...}`."""

Target = tuple[str, ...]
"""A place in Values: `("query", "page")`, `("body", "address", "city")`, or `("body",)` for the whole body."""

Location = Literal["path", "query", "querystring", "header", "cookie"]


class Parameter(Struct, frozen=True):
    name: str
    location: Location
    schema: Schema
    required: bool = False
    description: str = ""
    style: str = "form"
    explode: bool = True
    allow_reserved: bool = False
    media_type: str | None = None
    """Set when the value is written in a media type and not in a style."""
    reserved_in_segment: bool = False
    """Whether a path value keeps `:`, `@` and the like unescaped. With `allow_reserved` it keeps its slashes."""


class Part(Struct, frozen=True):
    """How one property of a form or multipart body is written."""

    style: str | None = None
    explode: bool = True
    media_type: str | None = None


class Body(Struct, frozen=True):
    """A request body. A protocol with no parameter locations puts all its inputs in one JSON object."""

    schema: Schema
    kind: Literal["json", "form", "multipart", "text", "binary"] = "json"
    media_type: str = "application/json"
    required: bool | None = True
    """None when the description does not say, which generators often mean as required."""
    description: str = ""
    parts: Mapping[str, Part] = {}
    files: frozenset[str] = frozenset()
    """The multipart properties that hold a file or a list of files."""

    @property
    def is_merge_patch(self) -> bool:
        """Whether a null removes its field, whatever the schema says."""
        return "merge-patch" in self.media_type


class Scheme(Struct, frozen=True):
    """One way to present a credential."""

    name: str
    kind: Literal["key", "basic", "bearer", "oauth2", "certificate"]
    location: str = "header"
    """`header`, `query` or `cookie`; or `parameter`, which the protocol's codec fills."""
    field: str = "Authorization"
    prefix: str = ""
    description: str = ""
    flows: Mapping[str, Any] = {}
    """OAuth2 flows as OpenAPI 3 spells them; `discovery` holds a metadata URL."""


class Signature(Struct, frozen=True):
    """An operation's inputs."""

    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    credentials: tuple[Scheme, ...] = ()
    """Credentials that the description declares as plain parameters."""
    idempotency_header: str | None = None
    accept: str | None = None


class Output(Struct, frozen=True):
    """What the description says about a successful reply."""

    status: int = 200
    media_type: str | None = None
    schema: Schema | None = None
    headers: tuple[str, ...] = ()
    example: Any = None
    links: Mapping[str, Any] = {}
    """OpenAPI Link objects by name."""
    media_types: tuple[str, ...] = ()
    """Every kind that it may come in. `media_type` is the one that is asked for."""
    read_types: Callable[[], set[str]] = set
    """Gives the JSON types that `schema` declares at its top level."""


class Operation(Struct, frozen=True, eq=False, kw_only=True, dict=True):
    """One thing that an API can do. Inputs and output are read from the description on first use."""

    route: str
    """Unique in its API: `GET /issues/{id}`, `query viewer`, or an RPC method's full name."""
    id: str | None
    protocol: str
    """Picks the codec in `wire.protocols`."""
    method: str
    """The HTTP method, or the protocol's own kind of call, such as `query` or `mutation`."""
    path: str
    read_only: bool
    """Whether the protocol itself promises that this only reads."""
    place: str
    definitions: Definitions
    read_signature: Callable[[], Signature]
    read_output: Callable[[], Output]
    server: str | None = None
    server_path: str = ""
    """The path of the described server, such as `/api/v3`. It is known even where the host is not."""
    summary: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    deprecated: bool = False
    security: tuple[tuple[str, ...], ...] | None = None
    """Alternatives, each a set of scheme names that go together. None when the description is silent."""
    method_override: str | None = None
    """For a server that takes `method` only inside a POST, the header or query parameter that names it there."""
    extensions: Mapping[str, Any] = {}
    narrow: Callable[[Sequence[str]], Operation] | None = None
    """Gives the same operation asking for only these dotted fields, where the protocol can."""
    called_fields: tuple[str, ...] = ()
    """For a document that its author named, the API's own fields that it calls."""
    detail: Any = None
    """Whatever the protocol's source hands to its codec."""

    def __repr__(self) -> str:
        return f"Operation({self.route!r})"

    @cached_property
    def signature(self) -> Signature:
        """Raises BrokenOperation when the description of the inputs is unusable."""
        return self.read_signature()

    @cached_property
    def output(self) -> Output:
        return self.read_output()


class Api(Struct, frozen=True, eq=False, kw_only=True, weakref=True):
    """A description, read. `problems` grows as lazy parts are read."""

    title: str
    protocol: str
    location: str
    operations: Sequence[Operation]
    version: str = ""
    description: str = ""
    schemes: Mapping[str, Scheme] = {}
    problems: list[Problem] = []
    document: Any = None
    """The parsed description, after overlays."""
    files: Sequence[str] = ()
    """The local files that were read, so that a server can watch them."""

    def __repr__(self) -> str:
        return f"Api({self.title!r})"


def put(values: Values, target: Target, value: Any) -> None:
    """Set `target`, copying the objects on the way so that the caller's own stay untouched."""
    holder = values
    for key in target[:-1]:
        inner = holder.get(key)
        holder[key] = dict(inner) if isinstance(inner, dict) else {}
        holder = holder[key]
    holder[target[-1]] = value
